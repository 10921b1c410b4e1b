package io.tailrace.merge;

import io.tailrace.model.Change.Operation;
import io.tailrace.model.ChangeIdentity;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Position;
import io.tailrace.schema.Edit;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.EqualInserts.Verdict;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.TableState;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps out of a history table or change log the repeats that their {@link ChangeIdentity} would
 * let in: those of a restarted connector, where a place in the log does not name one change, and
 * those that format 1 stored under a coarser identity.
 *
 * @param identities gives each edit's identity
 */
record RepeatFilter(
    TableStore store,
    TableState tableState,
    TableCounts counts,
    Function<Edit, String> identities) {

  static boolean appliesTo(Edit edit) {
    return edit.position().former() != null && edit.operation() != Operation.TRUNCATE;
  }

  /** Has a writer write the edits that are new. */
  void writeNew(List<Edit> edits, Consumer<List<Edit>> writer) {
    List<Edit> checked = edits.stream().filter(RepeatFilter::appliesTo).toList();
    if (checked.isEmpty()) {
      writer.accept(edits);
      return;
    }
    Set<String> stored = storedFormerly(checked);
    DedupLog log = new DedupLog(store, tableState, checked, identities);
    Iterator<Verdict> verdicts = log.verdicts().iterator();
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
    writer.accept(kept);
    log.store();
  }

  private Set<String> storedFormerly(List<Edit> edits) {
    TableLayout layout = store.layout();
    int change = layout.place(OwnColumn.CHANGE);
    List<@Nullable Object[]> keys = new ArrayList<>();
    for (Edit edit : edits) {
      if (!tableState.watermark().isBeforePlace(edit.position())) {
        @Nullable Object[] cells = layout.spread(edit.rowKey().values(), layout.key());
        cells[change] = formerIdentity(edit);
        keys.add(TableLayout.pick(cells, layout.rowKey()));
      }
    }
    Set<String> found = new HashSet<>();
    for (RowImage row : store.readByRowKey(keys)) {
      found.add(String.valueOf(row.cells()[change]));
    }
    return found;
  }

  private String formerIdentity(Edit edit) {
    Position former = Objects.requireNonNull(edit.position().former());
    return ChangeIdentity.former(identities.apply(edit), former);
  }
}
