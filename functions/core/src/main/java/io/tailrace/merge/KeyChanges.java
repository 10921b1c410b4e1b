package io.tailrace.merge;

import io.tailrace.model.Precedence;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Edit;
import io.tailrace.schema.Key;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.KeyChange;
import io.tailrace.storage.Locking;
import io.tailrace.storage.MarkerKind;
import io.tailrace.storage.TableState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The remembered {@link KeyChange}s of a table, by old key. */
final class KeyChanges {
  private final TableStore store;
  private final TableState tableState;
  private final ReadSet reads;

  private final Map<Key, List<KeyChange>> keyChanges = new HashMap<>();
  private final Set<Key> changed = new HashSet<>();

  KeyChanges(TableStore store, TableState tableState, ReadSet reads) {
    this.store = store;
    this.tableState = tableState;
    this.reads = reads;
  }

  /** Unlinks the deletes whose new rows are here and whole, as nothing need be kept for those. */
  static List<Edit> withoutNeedlessLinks(List<Edit> edits) {
    Map<Key, List<Edit>> wholeByOldKey = new HashMap<>();
    for (Edit edit : edits) {
      if (edit.otherKey() != null
          && edit.after() != null
          && !edit.isPartial()
          && !edit.isOpenEnded()) {
        wholeByOldKey.computeIfAbsent(edit.otherKey(), key -> new ArrayList<>()).add(edit);
      }
    }
    if (wholeByOldKey.isEmpty()) {
      return edits;
    }
    return edits.stream()
        .map(
            edit ->
                edit.after() == null
                        && edit.otherKey() != null
                        && !edit.isTombstone()
                        && wholeByOldKey.getOrDefault(edit.key(), List.of()).stream()
                            .anyMatch(
                                insert ->
                                    insert.rowKey().equals(edit.otherKey())
                                        && Precedence.sameMoment(
                                            insert.position(), edit.position()))
                    ? edit.withoutOtherKey()
                    : edit)
        .toList();
  }

  /** Whether the edit brings a row from another key, and the table's foreign keys would follow. */
  static boolean cascades(Edit edit, TableStore store) {
    return edit.hasNewKey() && store.table().mode() == Mode.MIRROR && store.cascadesKeyChanges();
  }

  static Key oldKey(Edit half) {
    return half.after() == null ? half.rowKey() : Objects.requireNonNull(half.otherKey());
  }

  private static Key newKey(Edit half) {
    return half.after() == null ? Objects.requireNonNull(half.otherKey()) : half.rowKey();
  }

  void load(Collection<Key> keys) {
    if (keys.isEmpty()) {
      return;
    }
    List<Key> unread = keys.stream().filter(key -> !keyChanges.containsKey(key)).toList();
    List<String> names =
        tableState.hasKeyChanges() ? unread.stream().map(Key::text).toList() : List.of();
    Map<String, byte[]> stored = store.readMarkers(MarkerKind.KEY_CHANGE, names, Locking.NONE);
    if (!stored.isEmpty() && !reads.locksTable()) {
      throw new WriteConflict(LockMode.TABLE);
    }
    TableLayout layout = store.layout();
    for (Key key : unread) {
      byte[] bytes = stored.get(key.text());
      keyChanges.put(
          key,
          bytes == null
              ? new ArrayList<>()
              : KeyChange.decode(bytes, layout.types(), layout.keyTypes()));
    }
  }

  /** The key changes away from a loaded key. */
  List<KeyChange> of(Key key) {
    return Objects.requireNonNull(keyChanges.get(key));
  }

  /** The key change that this edit is half of. It is added if the other half has not come. */
  KeyChange remember(Edit half) {
    List<KeyChange> known = of(oldKey(half));
    boolean isDelete = half.after() == null;
    for (KeyChange keyChange : known) {
      if (keyChange.is(half.position(), newKey(half))) {
        if (isDelete && keyChange.leave()) {
          changed(oldKey(half));
        }
        return keyChange;
      }
    }
    changed(oldKey(half));
    known.add(new KeyChange(half.position(), newKey(half), !isDelete));
    return known.get(known.size() - 1);
  }

  /** Notes that the new row has what it needs of the old one. */
  void arrived(Edit half) {
    for (KeyChange keyChange : of(oldKey(half))) {
      if (keyChange.is(half.position(), newKey(half)) && keyChange.arrive()) {
        changed(oldKey(half));
      }
    }
  }

  void changed(Key key) {
    changed.add(key);
    tableState.keyChanged();
  }

  void store() {
    Map<String, byte[]> markers = new HashMap<>();
    for (Key key : changed) {
      markers.put(
          key.text(), KeyChange.encode(of(key), store.layout().types(), store.layout().keyTypes()));
    }
    store.putMarkers(MarkerKind.KEY_CHANGE, markers);
  }
}
