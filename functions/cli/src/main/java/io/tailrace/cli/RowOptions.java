package io.tailrace.cli;

import java.util.List;
import java.util.Map;
import picocli.CommandLine.Parameters;

/** A mixin that names one row. */
final class RowOptions {
  @Parameters(
      index = "0",
      paramLabel = "TABLE",
      description = "A destination table, or a source table.")
  private String table;

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "COLUMN=VALUE",
      description = "One for each column of the key, with the source's value.")
  private List<String> key;

  String table() {
    return table;
  }

  Map<String, String> key() {
    return KeyArguments.parse(key);
  }
}
