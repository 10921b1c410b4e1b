package io.tailrace.apply;

import io.tailrace.catalog.Markers;
import io.tailrace.dialect.Statements.Locking;
import io.tailrace.fold.Departure;
import io.tailrace.fold.Edit;
import io.tailrace.fold.Image;
import io.tailrace.fold.Key;
import io.tailrace.fold.RowState;
import io.tailrace.model.Precedence;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The remembered {@link Departure}s of a table, the latest for each key. */
final class Departures {
  private final TableWork work;
  private final Map<Key, Departure> latest = new HashMap<>();
  private final Set<Key> changed = new HashSet<>();

  Departures(TableWork work) {
    this.work = work;
  }

  /** Reads those of keys that are locked already. */
  void load(Collection<Key> keys) throws SQLException {
    List<String> names = keys.stream().map(Key::text).toList();
    Map<String, byte[]> stored =
        work.markers().read(work.table().id(), Markers.Kind.DEPARTURE, names, Locking.NONE);
    for (Key key : keys) {
      byte[] bytes = stored.get(key.text());
      if (bytes != null) {
        latest.put(key, Departure.decode(bytes));
      }
    }
  }

  /** Takes note of a delete, and says whether it is another row's than the one that has the key. */
  boolean spares(Edit delete, RowState state) {
    Departure arriving = Departure.of(delete, work.table());
    Departure known = latest.get(state.key());
    Image row = state.row();
    // A user's trigger or default may have changed the values that were read back.
    boolean spared =
        arriving != null
            && row != null
            && (state.isChanged() || !work.table().adopted())
            && arriving.spares(row);
    boolean repeated = known != null && Precedence.sameChange(delete.position(), known.position());
    if (arriving != null
        && !repeated
        && (known == null || Precedence.supersedes(delete.position(), known.position()))) {
      known = known == null ? arriving : arriving.settledUpTo(known.position());
      put(state.key(), spared ? known : known.settledUpTo(state.position()));
    } else if (known != null && !spared) {
      put(state.key(), known.settledUpTo(delete.position()));
    }
    return spared;
  }

  /** The departure that came after this row in its transaction, although it was delivered first. */
  @Nullable Departure after(Key key, Image row) {
    Departure known = latest.isEmpty() ? null : latest.get(key);
    return known != null && known.follows(row.stamp().position()) ? known : null;
  }

  void put(Key key, Departure departure) {
    if (!departure.equals(latest.put(key, departure))) {
      changed.add(key);
    }
  }

  void store() throws SQLException {
    Map<String, byte[]> markers = new HashMap<>();
    changed.forEach(
        key -> markers.put(key.text(), Objects.requireNonNull(latest.get(key)).encode()));
    work.markers().put(work.table().id(), Markers.Kind.DEPARTURE, markers);
  }
}
