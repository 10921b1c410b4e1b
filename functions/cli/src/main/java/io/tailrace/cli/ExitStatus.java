package io.tailrace.cli;

import io.tailrace.engine.Report;
import io.tailrace.merge.TableCounts;
import java.util.Map;
import java.util.TreeMap;

/** What the process returns. */
public final class ExitStatus {
  public static final int OK = 0;
  public static final int FAILED = 1;
  public static final int WRONG_USAGE = 2;
  public static final int SET_ASIDE = 3;

  private ExitStatus() {}

  public static int of(Report report) {
    return report.total(TableCounts::setAside) <= report.appliedLater() ? OK : SET_ASIDE;
  }

  static Map<String, String> meanings() {
    return new TreeMap<>(
        Map.of(
            String.valueOf(OK), "done",
            String.valueOf(FAILED), "failed",
            String.valueOf(WRONG_USAGE), "wrong usage",
            String.valueOf(SET_ASIDE), "applied, with some records set aside"));
  }
}
