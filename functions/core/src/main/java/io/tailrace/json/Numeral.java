package io.tailrace.json;

/** A JSON number that is no {@code long}, kept as written until its column's type is known. */
public record Numeral(String text) {}
