package io.tailrace.capture;

import io.tailrace.capture.Capture.Outcome;
import io.tailrace.capture.OwnTables.Captured;
import io.tailrace.source.Database;
import io.tailrace.source.Selection;
import io.tailrace.source.SourceFailed;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Keeps a table's triggers in step with its columns, and reports what it cannot put right.
 *
 * @param spare opens another connection, since a script that fails costs the one it runs on
 */
record TriggerCheck(Run run, OwnTables own, Supplier<Database> spare, Outcome outcome) {
  void reportGone(Captured captured) {
    outcome
        .problems()
        .add(
            "%s is gone, or this login cannot see it. To forget it, run `tailrace capture remove %<s`."
                .formatted(captured.table()));
  }

  /** Returns the table's entry as it is afterwards. New triggers call for a new first copy. */
  Captured check(Selection table, Captured captured) {
    return switch (run.database()
        .transaction(sql -> run.dialect().fitOfTriggers(sql, table, captured))) {
      case FITTING -> captured;
      // A script that the deadline cuts off could leave the table without a trigger.
      case OUTDATED -> run.hasTime().getAsBoolean() ? renew(table, captured) : captured;
      case MISSING -> {
        outcome
            .problems()
            .add(
                ("The triggers of %s are missing or hidden from this login, so changes are being"
                        + " lost. Run `tailrace capture install %<s`.")
                    .formatted(table.table()));
        yield captured;
      }
    };
  }

  private Captured renew(Selection table, Captured captured) {
    List<String> script = new ArrayList<>(run.dialect().preamble());
    script.addAll(run.dialect().addTriggers(table));
    try (Database database = spare.get()) {
      database.execute(script);
    } catch (SourceFailed e) {
      outcome
          .problems()
          .add(
              ("The columns of %s have changed, and its triggers could not be renewed. %s. The next"
                      + " run tries again. Give this login the rights to install, or run `tailrace"
                      + " capture install %1$s`.")
                  .formatted(table.table(), e.getMessage()));
      return captured;
    }
    outcome
        .notes()
        .add(
            ("The columns of %s have changed, so it has new triggers and is copied again, as after"
                    + " `tailrace capture install`.")
                .formatted(table.table()));
    return own.captured().stream()
        .filter(renewed -> renewed.table().equals(captured.table()))
        .findFirst()
        .orElseThrow();
  }
}
