package io.tailrace.merge;

import io.tailrace.model.Precedence;
import io.tailrace.schema.Edit;
import io.tailrace.schema.Key;
import io.tailrace.storage.KeyChange;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.TableState;
import java.util.ArrayList;
import java.util.List;

/** Takes the values that a key change did not send from the old row to the new, in any order. */
record CarriedValues(
    TableStore store, TableState tableState, RowStates states, KeyChanges keyChanges) {
  /** Either half of a key change says that the old row has left, with whatever values it had. */
  KeyChange depart(Edit edit) {
    RowState old = states.of(KeyChanges.oldKey(edit));
    KeyChange keyChange = keyChanges.remember(edit);
    List<Integer> gained = new ArrayList<>();
    keyChanges.of(old.key()).stream()
        .filter(other -> !other.equals(keyChange))
        .forEach(other -> gained.addAll(keyChange.learn(other)));
    RowImage row = old.row();
    if (row != null) {
      gained.addAll(keyChange.learn(row.withDefaults(store.layout(), place -> true)));
    }
    passOn(old.key(), keyChange, gained);
    if (edit.after() != null || hasArrived(keyChange)) {
      keyChanges.arrived(edit);
    }
    return keyChange;
  }

  private boolean hasArrived(KeyChange keyChange) {
    states.load(List.of(keyChange.target()));
    RowImage row = states.of(keyChange.target()).row();
    return row != null
        && row.version().missingValues() == 0
        && Precedence.sameMoment(row.version().position(), keyChange.position());
  }

  /** A late change may hold a value that its row has since taken to another key. */
  void passOnLate(List<RowImage> late) {
    if (!tableState.hasKeyChanges()) {
      return;
    }
    keyChanges.load(late.stream().map(image -> store.layout().keyOf(image.cells())).toList());
    for (RowImage image : late) {
      Key key = store.layout().keyOf(image.cells());
      for (KeyChange keyChange : keyChanges.of(key)) {
        passOn(key, keyChange, keyChange.learn(image.withDefaults(store.layout(), place -> true)));
      }
    }
  }

  /** Hands values that a key change has gained to its new row, and on to where that row went. */
  private void passOn(Key from, KeyChange keyChange, List<Integer> columns) {
    if (columns.isEmpty()) {
      return;
    }
    keyChanges.changed(from);
    Key to = keyChange.target();
    states.load(List.of(to));
    keyChanges.load(List.of(to));
    List<Integer> known = columns.stream().filter(keyChange::has).toList();
    known.forEach(
        column -> states.of(to).inherit(keyChange.position(), column, keyChange.value(column)));
    for (KeyChange next : keyChanges.of(to)) {
      passOn(
          to,
          next,
          known.stream()
              .filter(c -> next.inherit(keyChange.position(), c, keyChange.value(c)))
              .toList());
    }
  }
}
