package io.tailrace.apply;

import io.tailrace.catalog.Markers;
import io.tailrace.dialect.Statements.Locking;
import io.tailrace.fold.Edit;
import io.tailrace.fold.Key;
import io.tailrace.fold.Move;
import io.tailrace.model.Precedence;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The remembered {@link Move}s of a table, by old key. */
final class KeyChanges {
  private final TableWork work;
  private final Map<Key, List<Move>> moves = new HashMap<>();
  private final Set<Key> changed = new HashSet<>();

  KeyChanges(TableWork work) {
    this.work = work;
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

  static Key oldKey(Edit half) {
    return half.after() == null ? half.rowKey() : Objects.requireNonNull(half.otherKey());
  }

  private static Key newKey(Edit half) {
    return half.after() == null ? Objects.requireNonNull(half.otherKey()) : half.rowKey();
  }

  void load(Collection<Key> keys) throws SQLException {
    List<Key> unread = keys.stream().filter(key -> !moves.containsKey(key)).toList();
    List<String> names =
        work.progress().hasMoves() ? unread.stream().map(Key::text).toList() : List.of();
    Map<String, byte[]> stored =
        work.markers().read(work.table().id(), Markers.Kind.MOVE, names, Locking.NONE);
    if (!stored.isEmpty() && !work.isExclusive()) {
      throw new Conflict(Caution.EXCLUSIVE);
    }
    Layout layout = work.layout();
    for (Key key : unread) {
      byte[] bytes = stored.get(key.text());
      moves.put(
          key,
          bytes == null
              ? new ArrayList<>()
              : Move.decode(bytes, layout.types(), layout.keyTypes()));
    }
  }

  /** The moves away from a loaded key. */
  List<Move> of(Key key) {
    return Objects.requireNonNull(moves.get(key));
  }

  /** The move that this edit is half of, which is added if the other half has not come yet. */
  Move remember(Edit half) {
    List<Move> known = of(oldKey(half));
    for (Move move : known) {
      if (move.is(half.position(), newKey(half))) {
        return move;
      }
    }
    changed(oldKey(half));
    known.add(new Move(half.position(), newKey(half)));
    return known.get(known.size() - 1);
  }

  /**
   * Notes that the new row has what it needs of the old one, whose values need be kept no longer.
   */
  void arrived(Edit half) {
    for (Move move : of(oldKey(half))) {
      if (move.is(half.position(), newKey(half)) && move.arrive()) {
        changed(oldKey(half));
      }
    }
  }

  void changed(Key key) {
    changed.add(key);
    work.progress().rowMoved();
  }

  void store() throws SQLException {
    Map<String, byte[]> markers = new HashMap<>();
    for (Key key : changed) {
      markers.put(
          key.text(), Move.encode(of(key), work.layout().types(), work.layout().keyTypes()));
    }
    work.markers().put(work.table().id(), Markers.Kind.MOVE, markers);
  }
}
