package io.tailrace.engine;

import io.tailrace.merge.TableCounts;
import io.tailrace.model.Change;
import io.tailrace.model.Outcome;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives each record of a batch its one outcome, however many edits and tables it came to. */
final class Accounting {
  private Accounting() {}

  /**
   * Counts the batch's records in the report.
   *
   * @param edits the edits of its changes, in their order
   * @param refused those of its changes that some table could not take
   * @param erased those that are not set aside for that, because their key has been erased
   */
  static void settle(
      Batch batch,
      List<TableEdit> edits,
      List<DeadLetter> refused,
      Set<Change> erased,
      Report report) {
    IdentityHashMap<Change, List<Outcome>> exceptions = new IdentityHashMap<>();
    for (TableCounts.Unapplied edit : report.takeUnapplied()) {
      exceptions.computeIfAbsent(edit.change(), first -> new ArrayList<>(1)).add(edit.outcome());
    }
    for (DeadLetter record : refused) {
      exceptions
          .computeIfAbsent(record.change(), first -> new ArrayList<>(1))
          .add(Outcome.SET_ASIDE);
    }
    long applied = 0;
    int next = 0;
    for (Change change : batch.originals()) {
      int own = 0;
      boolean keepsRow = false;
      for (; next < edits.size() && isOf(edits.get(next), change); next++) {
        own++;
        keepsRow |= edits.get(next).edit().after() != null;
      }
      Outcome outcome =
          !erased.isEmpty() && erased.contains(change)
              ? Outcome.STALE
              : outcome(
                  exceptions.isEmpty() ? null : exceptions.get(change),
                  own,
                  change instanceof Change.Upsert && !keepsRow);
      if (outcome == Outcome.HOUSEKEEPING
          && own == 0
          && !(change instanceof Change.Tombstone || change instanceof Change.Definition)) {
        // Only a repair's floor leaves such a change without an edit.
        outcome = Outcome.STALE;
      }
      if (outcome == Outcome.APPLIED) {
        applied++;
      } else {
        report.count(outcome, 1);
      }
    }
    report.count(Outcome.APPLIED, applied);
    report.count(Outcome.SET_ASIDE, batch.deadLetters().size());
    batch.countSkipped(report);
  }

  @SuppressWarnings("ReferenceEquality") // Equal changes can be two records.
  private static boolean isOf(TableEdit edit, Change change) {
    return edit.edit().routed().original() == change;
  }

  /**
   * A row that a filter leaves out still has an edit, which deletes it from where it may have been.
   */
  private static Outcome outcome(
      @Nullable List<Outcome> exceptions, int edits, boolean filteredOut) {
    if (exceptions != null && exceptions.contains(Outcome.SET_ASIDE)) {
      return Outcome.SET_ASIDE;
    } else if (edits == 0) {
      return Outcome.HOUSEKEEPING;
    } else if (filteredOut) {
      return Outcome.LEFT_OUT;
    }
    return exceptions != null && exceptions.size() >= edits ? exceptions.get(0) : Outcome.APPLIED;
  }
}
