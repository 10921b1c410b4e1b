package io.tailrace.cli;

import io.tailrace.config.InvalidSetting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads and prints a row's key, as one {@code column=value} for each of its columns. */
final class KeyArguments {
  private KeyArguments() {}

  /** An argument is not quoted in an error, since it may be a row's value. */
  static Map<String, String> parse(List<String> arguments) {
    Map<String, String> key = new LinkedHashMap<>();
    for (String argument : arguments) {
      String[] parts = argument.split("=", 2);
      if (parts.length < 2 || parts[0].isEmpty() || key.put(parts[0], parts[1]) != null) {
        throw new InvalidSetting(
            "Give each column of the key once, as column=value, such as id=7.");
      }
    }
    return key;
  }

  static String text(Map<String, String> key) {
    return key.entrySet().stream()
        .map(part -> part.getKey() + "=" + part.getValue())
        .collect(Collectors.joining(" "));
  }
}
