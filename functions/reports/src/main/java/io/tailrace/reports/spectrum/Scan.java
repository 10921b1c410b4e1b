package io.tailrace.reports.spectrum;

import java.util.Comparator;
import java.util.regex.Pattern;

/** All that one query read of one external table, in one format. */
record Scan(String table, String format, Partitioning partitioning, long bytes) {
  static final Comparator<Scan> ORDER =
      Comparator.comparing(Scan::table)
          .thenComparing(Scan::format)
          .thenComparing(Scan::partitioning);

  private static final Pattern TEXT_FORMAT = Pattern.compile("(?i)text|[ct]sv|json|regex|grok");

  /** What the view tells of the table's partitions. */
  enum Partitioning {
    UNKNOWN,
    NONE,
    PARTITIONED,
    /** The table has partitions, and the query read them all. Only the SYS view tells. */
    UNPRUNED
  }

  boolean readsText() {
    return TEXT_FORMAT.matcher(format).find();
  }

  Scan plus(Scan other) {
    return new Scan(table, format, partitioning, Math.addExact(bytes, other.bytes));
  }
}
