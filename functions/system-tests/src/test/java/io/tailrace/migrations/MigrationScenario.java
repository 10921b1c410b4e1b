package io.tailrace.migrations;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * One scenario's file. The README beside the files describes their format.
 *
 * @param formerly other names that the tables have had
 * @param steps each step's statements
 */
record MigrationScenario(
    String name,
    List<String> tables,
    List<String> formerly,
    Evidence evidence,
    List<List<String>> steps) {

  /** How the copy stands after the events alone, from best to worst. */
  enum Standing {
    EQUAL,
    FLAGGED,
    SILENTLY_WRONG
  }

  /** How much of a migration its events show. */
  enum Evidence {
    PLAIN,
    FOLLOW,
    FLAG,
    BLIND;

    boolean allows(Standing standing) {
      return switch (this) {
        case PLAIN, FOLLOW -> standing == Standing.EQUAL;
        case FLAG -> standing != Standing.SILENTLY_WRONG;
        case BLIND -> true;
      };
    }
  }

  static String nameOf(Path file) {
    return file.getParent().getFileName() + "/" + file.getFileName().toString().replace(".sql", "");
  }

  static MigrationScenario read(Path file) throws IOException {
    String text = Files.readString(file);
    List<String> tables = header(text, "tables");
    List<String> events = header(text, "events");
    if (tables.isEmpty() || events.size() != 1) {
      throw new IllegalArgumentException(file + " needs `-- tables:` and one `-- events:` line.");
    }
    return new MigrationScenario(
        nameOf(file),
        tables,
        header(text, "formerly"),
        Evidence.valueOf(events.get(0).toUpperCase(Locale.ROOT)),
        Arrays.stream(text.split("(?m)^-- step$")).map(MigrationScenario::statements).toList());
  }

  List<String> statementsOf(int step) {
    return step < steps.size() ? steps.get(step) : List.of();
  }

  private static List<String> header(String text, String label) {
    return Pattern.compile("(?m)^-- " + label + ": (.+)$")
        .matcher(text)
        .results()
        .flatMap(line -> Arrays.stream(line.group(1).split(", ")))
        .toList();
  }

  private static List<String> statements(String step) {
    return Arrays.stream(step.replaceAll("(?m)^--.*", "").split("(?m);$"))
        .map(String::strip)
        .filter(sql -> !sql.isEmpty())
        .toList();
  }
}
