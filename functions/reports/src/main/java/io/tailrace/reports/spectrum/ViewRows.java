package io.tailrace.reports.spectrum;

import io.tailrace.reports.spectrum.Scan.Partitioning;
import io.tailrace.reports.spectrum.ScanView.Columns;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sums a view's rows into queries, whether they come from an export or from the cluster. */
final class ViewRows {
  private static final String UNKNOWN = "(unknown)";
  private static final String PLAN_STEP = "S3 Scan ";

  /** A lone point before three digits could be either a decimal point or a thousands mark. */
  private static final Pattern WHOLE_NUMBER =
      Pattern.compile(
          "(\\d{1,17})(?:[.,]00?)?"
              + "|(\\d{1,3}(?:[,'\\h]\\d{3}){1,5}|\\d{1,3}(?:\\.\\d{3}){2,5})(?:[.,]00?)?");

  private static final Pattern TIMESTAMP =
      Pattern.compile(
          "(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)"
              + "(?:[ T](\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,]\\d+)?)?"
              + " ?(?:Z|UTC|([+-]\\d\\d(?::?\\d\\d)?))?)?");

  private final Columns columns;
  private final UnaryOperator<String> userNames;
  private final Map<String, Integer> places = new HashMap<>();
  private final Map<String, String> sharedNames = new HashMap<>();
  private final Map<Long, Query> queries = new HashMap<>();

  /** A field is not what its column holds. The message never quotes it. */
  static final class BadField extends RuntimeException {
    BadField(String message) {
      super(message);
    }
  }

  /**
   * Starts with no queries.
   *
   * @param header the names of the fields, in lower case
   * @param userNames gives the name for a user's id, or an empty string
   */
  ViewRows(ScanView view, List<String> header, UnaryOperator<String> userNames) {
    this.columns = view.columns();
    this.userNames = userNames;
    for (int i = 0; i < header.size(); i++) {
      places.putIfAbsent(header.get(i), i);
    }
  }

  /** A row of a federated query is left out, since it reads a database and carries no charge. */
  void add(List<String> row) {
    String source = field(row, Columns.SOURCE_TYPE);
    if (!source.isEmpty() && !source.equalsIgnoreCase("S3")) {
      return;
    }
    Scan scan =
        new Scan(
            shared(table(row)),
            shared(field(row, Columns.FORMAT)),
            partitioning(row),
            numberOrZero(row, columns.bytes()));
    Query query =
        new Query(
            number(row, columns.query()),
            started(row),
            shared(user(row)),
            flag(row, Columns.ABORTED),
            List.of(scan));
    queries.merge(query.id(), query, Query::plus);
  }

  Collection<Query> queries() {
    return queries.values();
  }

  private String table(List<String> row) {
    String name = field(row, columns.table());
    return name.startsWith(PLAN_STEP) ? name.substring(PLAN_STEP.length()) : name;
  }

  private String user(List<String> row) {
    String id = field(row, columns.user());
    for (String name :
        List.of(userNames.apply(id), field(row, "usename"), field(row, "user_name"))) {
      if (!name.isEmpty()) {
        return name;
      }
    }
    return id.isEmpty() ? "" : "user " + id;
  }

  private Partitioning partitioning(List<String> row) {
    if (!field(row, Columns.PARTITIONED).isEmpty()) {
      return flag(row, Columns.PARTITIONED) ? Partitioning.PARTITIONED : Partitioning.NONE;
    } else if (field(row, Columns.PARTITIONS).isEmpty()) {
      return Partitioning.UNKNOWN;
    }
    long partitions = number(row, Columns.PARTITIONS);
    if (partitions == 0) {
      return Partitioning.NONE;
    }
    return partitions > 1 && numberOrZero(row, Columns.PARTITIONS_READ) == partitions
        ? Partitioning.UNPRUNED
        : Partitioning.PARTITIONED;
  }

  private long started(List<String> row) {
    Matcher parts = TIMESTAMP.matcher(field(row, columns.start()));
    if (!parts.matches()) {
      throw new BadField(
          columns.start()
              + " is not a time that starts with its year, such as 2026-03-01 08:30:00"
              + " (the order of day and month is never guessed)");
    }
    int[] at = new int[6];
    for (int i = 0; i < at.length; i++) {
      at[i] = Integer.parseInt(Objects.requireNonNullElse(parts.group(i + 1), "0"));
    }
    try {
      return LocalDateTime.of(at[0], at[1], at[2], at[3], at[4], at[5])
          .toEpochSecond(parts.group(7) == null ? ZoneOffset.UTC : ZoneOffset.of(parts.group(7)));
    } catch (DateTimeException e) {
      throw new BadField(columns.start() + " is a date or time that does not exist");
    }
  }

  private long numberOrZero(List<String> row, String column) {
    return field(row, column).isEmpty() ? 0 : number(row, column);
  }

  private long number(List<String> row, String column) {
    Matcher parts = WHOLE_NUMBER.matcher(field(row, column));
    if (!parts.matches()) {
      throw new BadField(
          column
              + " is not a whole number from 0 to 10^17 with all its digits"
              + " (a spreadsheet shortens long numbers to a form such as 6.2E+11)");
    }
    return Long.parseLong(
        parts.group(1) != null ? parts.group(1) : parts.group(2).replaceAll("\\D", ""));
  }

  private boolean flag(List<String> row, String column) {
    return switch (field(row, column).toLowerCase(Locale.ROOT)) {
      case "1", "1.0", "t", "true", "y", "yes" -> true;
      case "", "0", "0.0", "f", "false", "n", "no" -> false;
      default -> throw new BadField(column + " is none of t, f, 1 and 0");
    };
  }

  /** Empty for a NULL, and for a column that the rows lack. */
  private String field(List<String> row, String column) {
    Integer place = places.get(column);
    String text = place == null ? "" : row.get(place).strip();
    return text.equalsIgnoreCase("null") || text.equals("\\N") ? "" : text;
  }

  /** A million rows name the same few tables and users, so each name is held once. */
  private String shared(String name) {
    return name.isEmpty() ? UNKNOWN : sharedNames.computeIfAbsent(name, same -> same);
  }
}
