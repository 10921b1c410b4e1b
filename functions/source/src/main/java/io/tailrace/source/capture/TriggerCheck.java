package io.tailrace.source.capture;

import io.tailrace.model.Gap;
import io.tailrace.source.Database;
import io.tailrace.source.Selection;
import io.tailrace.source.SourceFailed;
import io.tailrace.source.capture.Capture.Outcome;
import io.tailrace.source.capture.dialect.Captured;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Keeps a table's triggers in step with its columns, and reports what it cannot put right.
 *
 * @param spare opens another connection, since a script that fails costs the one it runs on
 */
record TriggerCheck(Run run, OwnTables own, Supplier<Database> spare, Outcome outcome) {
  private static final Gap NO_TRIGGERS =
      new Gap(
          Gap.Kind.JOINED_MIDSTREAM, "triggers", "Its capture triggers were missing for a time.");
  private static final Gap SUPERSEDED_TRIGGERS =
      new Gap(
          Gap.Kind.UNKNOWN_KEY,
          "triggers",
          "It has a deferrable key or an AFTER trigger, whose changes an earlier release's capture"
              + " triggers could record out of order.");

  void reportGone(Captured captured) {
    outcome
        .problems()
        .add(
            "%s is gone, or this login cannot see it. To forget it, run `tailrace capture remove %<s`."
                .formatted(captured.table()));
  }

  /** Returns the table's entry as it is afterwards. New triggers call for a new first copy. */
  Captured check(Selection table, Captured captured) {
    run.markUnseenChanges(
        table.table(), sql -> run.dialect().truncatedPartitions(sql, table.table()));
    return switch (run.database()
        .transaction(sql -> run.dialect().fitOfTriggers(sql, table, captured))) {
      case FITTING -> captured;
      // A script that the deadline cuts off could leave the table without a trigger.
      case OUTDATED -> run.hasTime().getAsBoolean() ? renew(table, captured) : captured;
      case SUPERSEDED -> {
        if (run.hasTime().getAsBoolean()) {
          upgrade(table);
        }
        yield captured;
      }
      case MISSING -> {
        run.sink().openGap(table.table(), NO_TRIGGERS);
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

  /** The old triggers record every change, so a login that cannot replace them is no failure. */
  private void upgrade(Selection table) {
    if (run.database().transaction(sql -> run.dialect().mayReorderChanges(sql, table.table()))) {
      run.sink().openGap(table.table(), SUPERSEDED_TRIGGERS);
      // Once the triggers are new, nothing else would tell of this.
      run.sink().flush();
    }
    try {
      execute(run.dialect().upgradeTriggers(table));
    } catch (SourceFailed e) {
      outcome
          .notes()
          .add(
              ("The triggers of %s are from an earlier release, and could not be upgraded. %s. Run"
                      + " `tailrace capture run` once with the login that installed them.")
                  .formatted(table.table(), e.getMessage()));
    }
  }

  private void execute(List<String> statements) {
    List<String> script = new ArrayList<>(run.dialect().preamble());
    script.addAll(statements);
    try (Database database = spare.get()) {
      database.execute(script);
    }
  }

  private Captured renew(Selection table, Captured captured) {
    try {
      execute(run.dialect().addTriggers(table));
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
