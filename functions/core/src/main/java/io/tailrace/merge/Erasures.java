package io.tailrace.merge;

import io.tailrace.model.Change.Operation;
import io.tailrace.model.Digest;
import io.tailrace.model.Position;
import io.tailrace.model.Precedence;
import io.tailrace.rules.Routed;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Edit;
import io.tailrace.schema.Key;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.BinaryCodec;
import io.tailrace.storage.KeyChange;
import io.tailrace.storage.Locking;
import io.tailrace.storage.MarkerKind;
import io.tailrace.storage.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Erases keys from a table, and keeps their old changes from bringing them back. */
public record Erasures(TableStore store, TableState tableState) {
  /**
   * Removes a key's rows and markers. The table must be locked.
   *
   * @param newest the newest change to the key that any table or set-aside record has
   */
  public void erase(KeyColumns columns, Map<String, String> key, Position newest) {
    for (KeyColumns.Match match : columns.find(key)) {
      store.search().delete(match.places(), match.key());
      byte[] marker = new BinaryCodec.Out().position(newest).bytes();
      store.putMarkers(MarkerKind.ERASURE, Map.of(name(match.key()), marker));
      if (store.table().mode() != Mode.CHANGE_LOG) {
        forget(match.key());
      }
    }
    tableState.removals().erased(columns.names());
    // No marker is read for a change that lies past the watermark.
    if (!newest.equals(Position.NONE) && tableState.watermark().isBefore(newest)) {
      tableState.watermark().advance(newest);
    }
    tableState.nextEpoch();
  }

  private void forget(Key key) {
    for (MarkerKind kind :
        List.of(
            MarkerKind.DELETE,
            MarkerKind.KEY_CHANGE,
            MarkerKind.DEPARTURE,
            MarkerKind.LAST_VERSION)) {
      store.removeMarkers(kind, List.of(key.text()));
    }
    if (tableState.hasKeyChanges()) {
      TableLayout layout = store.layout();
      store.removeMarkersIf(
          MarkerKind.KEY_CHANGE,
          stored ->
              KeyChange.decode(stored, layout.types(), layout.keyTypes()).stream()
                  .anyMatch(keyChange -> keyChange.target().equals(key)));
    }
  }

  /** Leaves out the edits that an erasure covers, and counts them as stale. */
  List<Edit> keepNew(List<Edit> edits, TableCounts counts) {
    if (tableState.removals().erasedBy().isEmpty()) {
      return edits;
    }
    KeyColumns columns = new KeyColumns(store.layout(), tableState.removals().erasedBy());
    List<List<Key>> keys = edits.stream().map(edit -> keysAtRisk(edit, columns)).toList();
    Map<Key, Position> erased = erasedUpTo(keys.stream().flatMap(List::stream).toList());
    List<Edit> kept = new ArrayList<>(edits.size());
    for (int i = 0; i < edits.size(); i++) {
      if (covers(erased, keys.get(i), edits.get(i).position())) {
        counts.stale(edits.get(i));
      } else {
        kept.add(edits.get(i));
      }
    }
    return kept;
  }

  private List<Key> keysAtRisk(Edit edit, KeyColumns columns) {
    if (edit.operation() == Operation.TRUNCATE
        || tableState.watermark().isBeforePlace(edit.position())) {
      return List.of();
    }
    return store.table().mode() == Mode.CHANGE_LOG
        ? columns.keysOf(edit.routed().change())
        : List.of(edit.rowKey());
  }

  /** Those of these changes, which the table could not take, that an erasure covers. */
  public List<Routed> covered(List<Routed> changes) {
    List<String> names =
        store.table().mode() == Mode.CHANGE_LOG
            ? tableState.removals().erasedBy()
            : Objects.requireNonNullElse(store.table().key(), List.of());
    KeyColumns columns = new KeyColumns(store.layout(), names);
    Map<Key, Position> erased =
        erasedUpTo(
            changes.stream().flatMap(each -> columns.keysOf(each.change()).stream()).toList());
    return changes.stream()
        .filter(each -> covers(erased, columns.keysOf(each.change()), each.change().position()))
        .toList();
  }

  /** A restarted connector sends a change again at a later offset, which does not make it new. */
  private static boolean covers(Map<Key, Position> erased, List<Key> keys, Position position) {
    return keys.stream()
        .map(erased::get)
        .filter(newest -> newest != null && !newest.equals(Position.NONE))
        .anyMatch(
            newest ->
                !Precedence.supersedes(position, newest)
                    || Precedence.sameChange(position, newest));
  }

  /** The newest change that was erased under each of these keys that has been erased. */
  public Map<Key, Position> erasedUpTo(List<Key> keys) {
    Map<String, Key> names = new HashMap<>();
    keys.forEach(key -> names.put(name(key), key));
    Map<Key, Position> erased = new HashMap<>();
    store
        .readMarkers(MarkerKind.ERASURE, names.keySet(), Locking.NONE)
        .forEach(
            (name, stored) -> erased.put(names.get(name), new BinaryCodec.In(stored).position()));
    return erased;
  }

  /** The key may itself be personal, and this marker is kept for good. */
  private static String name(Key key) {
    return new Digest().add(key.text()).hex(20);
  }
}
