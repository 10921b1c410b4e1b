package io.tailrace.model;

/**
 * A set-aside record, whole.
 *
 * @param format names the decoder that reads the content back
 */
public record RawRecord(String format, byte[] content) {}
