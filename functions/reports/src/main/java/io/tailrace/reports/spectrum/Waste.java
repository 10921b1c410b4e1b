package io.tailrace.reports.spectrum;

import io.tailrace.reports.spectrum.Scan.Partitioning;

/** A reason why a scan costs more than it has to. */
enum Waste {
  UNPARTITIONED("unpartitioned", "Partition it by a column that queries filter on"),
  UNPRUNED("every partition read", "Filter on its partition column"),
  TEXT_FORMAT("text format", "Convert it to Parquet, so only the columns used are read");

  private final String cause;
  private final String advice;

  Waste(String cause, String advice) {
    this.cause = cause;
    this.advice = advice;
  }

  String cause() {
    return cause;
  }

  String advice() {
    return advice;
  }

  boolean affects(Scan scan) {
    return switch (this) {
      case UNPARTITIONED -> scan.partitioning() == Partitioning.NONE;
      case UNPRUNED -> scan.partitioning() == Partitioning.UNPRUNED;
      case TEXT_FORMAT -> scan.readsText();
    };
  }
}
