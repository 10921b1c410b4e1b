package io.tailrace.reports.watch;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The verdict on one task.
 *
 * @param lastFailure DMS's own text, which can quote row values and so must stay out of logs
 * @param lagSeconds null when CloudWatch has no recent figure
 */
public record TaskHealth(
    String name,
    Kind kind,
    Verdict verdict,
    String status,
    String stopReason,
    String lastFailure,
    @Nullable Long lagSeconds,
    int tablesInError,
    List<TableHealth> tables,
    List<Risk> risks) {

  /** How the task is hosted. */
  public enum Kind {
    PROVISIONED,
    SERVERLESS,
    UNKNOWN
  }

  /** What the status, the stop reason and the tables amount to. */
  public enum Verdict {
    OK,
    /** Not started yet, or on its way between two states. */
    PENDING,
    /** Meant to stream changes, but stopped on purpose: the copy is growing stale. */
    STOPPED,
    TABLES_IN_ERROR,
    FAILED;

    static Verdict of(DmsTask task, int tablesInError) {
      if (task.hasFailed()) {
        return FAILED;
      }
      if (tablesInError > 0) {
        return TABLES_IN_ERROR;
      }
      if (task.isStopped()) {
        return task.streamsChanges() ? STOPPED : OK;
      }
      return task.isRunning() ? OK : PENDING;
    }
  }

  /** A task that was asked for by name has been deleted or misspelt, and must not look healthy. */
  static TaskHealth notFound(String name) {
    return new TaskHealth(
        name, Kind.UNKNOWN, Verdict.FAILED, "not found", "", "", null, 0, List.of(), List.of());
  }

  public boolean needsRepair() {
    return verdict == Verdict.FAILED || verdict == Verdict.TABLES_IN_ERROR;
  }
}
