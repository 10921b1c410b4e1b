package io.tailrace.merge;

import io.tailrace.model.Change.Operation;
import io.tailrace.model.Precedence;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Edit;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.RowVersion;
import io.tailrace.storage.TableState;
import io.tailrace.storage.Truncation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Applies truncates, which spare the rows of other sources and the rows that came after them. */
record Truncations(TableStore store, TableState tableState) {
  /** Remembers the truncates among these edits, and returns those that are new. */
  List<Truncation> record(List<Edit> edits, TableCounts counts) {
    List<Truncation> fresh = new ArrayList<>();
    for (Edit edit : edits) {
      if (edit.operation() == Operation.TRUNCATE) {
        Truncation truncation = new Truncation(edit.source(), edit.position());
        if (record(truncation)) {
          fresh.add(truncation);
        } else {
          counts.stale(edit);
        }
      }
    }
    return fresh;
  }

  /** Says whether the truncation is new. */
  boolean record(Truncation truncation) {
    List<Truncation> known = tableState.truncations();
    List<Truncation> ofSource =
        known.stream().filter(other -> other.source() == truncation.source()).toList();
    if (store.table().mode() == Mode.HISTORY) {
      if (ofSource.stream()
          .anyMatch(other -> Precedence.sameChange(truncation.position(), other.position()))) {
        return false;
      }
    } else if (ofSource.stream().allMatch(truncation::goesBeyond)) {
      known.removeAll(ofSource);
    } else {
      return false;
    }
    known.add(truncation);
    tableState.nextEpoch();
    return true;
  }

  /** Makes way for a snapshot, and says whether the table had rows that it may not bring back. */
  boolean deleteRowsBefore(Truncation snapshot) {
    AtomicBoolean any = new AtomicBoolean();
    store.scan(
        new int[0],
        page -> {
          List<RowImage> covered = page.stream().filter(row -> covers(snapshot, row)).toList();
          if (!covered.isEmpty() || page.stream().anyMatch(Truncations::isForeign)) {
            any.set(true);
          }
          store.delete(covered);
        });
    return any.get();
  }

  private static boolean isForeign(RowImage row) {
    return row.version().source() == RowVersion.FOREIGN.source();
  }

  void deleteRows(Truncation truncation) {
    boolean coversAll = store.table().sources().size() == 1;

    if (coversAll && tableState.watermark().isBefore(truncation.position())) {
      store.deleteAll();
      return;
    } else if (coversAll) {
      store.deleteForeign();
    }
    forCoveredRows(truncation, store::delete);
  }

  void forCoveredRows(Truncation truncation, Consumer<List<RowImage>> reader) {
    store.scan(
        new int[0],
        page -> reader.accept(page.stream().filter(row -> covers(truncation, row)).toList()));
  }

  /** A row that someone else wrote goes with a real truncate of the table's only source. */
  private boolean covers(Truncation truncation, RowImage row) {
    RowVersion version = row.version();
    return isForeign(row)
        ? !truncation.position().isSnapshot() && store.table().sources().size() == 1
        : truncation.covers(version.source(), version.position());
  }
}
