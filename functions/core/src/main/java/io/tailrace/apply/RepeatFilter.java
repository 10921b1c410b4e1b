package io.tailrace.apply;

import io.tailrace.dialect.Statements.Locking;
import io.tailrace.fold.Edit;
import io.tailrace.fold.Image;
import io.tailrace.fold.Sightings.Verdict;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Identity;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Position;
import io.tailrace.rules.TableRule.Mode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps out of a history table or change log the repeats that their {@link Identity} would let in:
 * those of a restarted connector, where a place in the log does not name one change, and those that
 * format 1 stored under a coarser identity.
 */
record RepeatFilter(TableWork work, Report.Counts counts) {
  static boolean appliesTo(Edit edit) {
    return edit.position().former() != null && edit.operation() != Operation.TRUNCATE;
  }

  List<Edit> keepNew(List<Edit> edits) throws SQLException {
    List<Edit> checked = edits.stream().filter(RepeatFilter::appliesTo).toList();
    if (checked.isEmpty()) {
      return edits;
    }
    Set<String> stored = storedFormerly(checked);
    Iterator<Verdict> verdicts = new Ledger(work).judge(checked).iterator();
    List<Edit> kept = new ArrayList<>(edits.size());
    for (Edit edit : edits) {
      // A redelivered record has the same identity, so the table itself knows if it has it.
      if (appliesTo(edit)
          && (verdicts.next() == Verdict.REPEAT
              || (!stored.isEmpty() && stored.contains(formerIdentity(edit))))) {
        counts.stale(edit);
      } else {
        kept.add(edit);
      }
    }
    return kept;
  }

  private Set<String> storedFormerly(List<Edit> edits) throws SQLException {
    Layout layout = work.layout();
    int change = layout.place(OwnColumn.CHANGE);
    List<@Nullable Object[]> keys = new ArrayList<>();
    for (Edit edit : edits) {
      if (!work.progress().mark().isBeforePlace(edit.position())) {
        @Nullable Object[] cells = layout.spread(edit.rowKey().values(), layout.key());
        cells[change] = formerIdentity(edit);
        keys.add(Layout.pick(cells, layout.rowKey()));
      }
    }
    Set<String> found = new HashSet<>();
    for (Image row : work.rows().read(layout.relation(), keys, new int[0], Locking.NONE)) {
      found.add(String.valueOf(row.cells()[change]));
    }
    return found;
  }

  private String formerIdentity(Edit edit) {
    Position former = Objects.requireNonNull(edit.position().former());
    String identity =
        work.table().mode() == Mode.HISTORY
            ? Identity.of(edit.routed().change())
            : String.valueOf(
                Objects.requireNonNull(edit.after())[work.layout().place(OwnColumn.CHANGE)]);
    return Identity.former(identity, former);
  }
}
