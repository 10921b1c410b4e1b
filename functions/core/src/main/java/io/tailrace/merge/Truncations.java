package io.tailrace.merge;

import io.tailrace.model.Change.Operation;
import io.tailrace.model.Precedence;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Edit;
import io.tailrace.storage.TableState;
import io.tailrace.storage.Truncation;
import java.util.ArrayList;
import java.util.List;

/** Remembers truncates, which spare the rows of other sources and the rows that came after them. */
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
}
