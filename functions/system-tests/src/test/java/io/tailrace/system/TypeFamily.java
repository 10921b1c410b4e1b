package io.tailrace.system;

import java.util.Arrays;
import java.util.regex.Pattern;

/** The SQL types that hold the same sort of value, in either database. */
public enum TypeFamily {
  BOOLEAN("boolean|tinyint\\(1\\)"),
  INTEGER("(tiny|small|medium|big)?int(eger)?\\b"),
  DECIMAL("numeric|decimal"),
  FLOAT("real|double|float"),
  JSON("json|array"),
  TIMESTAMP("timestamp|datetime"),
  DATE("date"),
  BINARY("bytea|(var)?binary|\\w*blob"),
  TEXT("");

  private final Pattern start;

  TypeFamily(String start) {
    this.start = Pattern.compile(start);
  }

  /** Takes a type as information_schema spells it, in lower case. */
  static TypeFamily of(String type) {
    return Arrays.stream(values())
        .filter(family -> family.start.matcher(type).lookingAt())
        .findFirst()
        .orElseThrow();
  }

  public boolean isNumber() {
    return this == INTEGER || this == DECIMAL || this == FLOAT;
  }
}
