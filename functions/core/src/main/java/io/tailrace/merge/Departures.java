package io.tailrace.merge;

import io.tailrace.model.Precedence;
import io.tailrace.schema.Edit;
import io.tailrace.schema.Key;
import io.tailrace.storage.Departure;
import io.tailrace.storage.Locking;
import io.tailrace.storage.MarkerKind;
import io.tailrace.storage.RowImage;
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
  private final TableStore store;

  private final Map<Key, Departure> latest = new HashMap<>();
  private final Set<Key> changed = new HashSet<>();

  Departures(TableStore store) {
    this.store = store;
  }

  /** Reads those of keys that are locked already. */
  void load(Collection<Key> keys) {
    if (keys.isEmpty()) {
      return;
    }
    List<String> names = keys.stream().map(Key::text).toList();
    Map<String, byte[]> stored = store.readMarkers(MarkerKind.DEPARTURE, names, Locking.NONE);
    for (Key key : keys) {
      byte[] bytes = stored.get(key.text());
      if (bytes != null) {
        latest.put(key, Departure.decode(bytes));
      }
    }
  }

  /** Takes note of a delete, and says whether it is another row's than the one that has the key. */
  boolean spares(Edit delete, RowState state) {
    Departure arriving = Departure.of(delete, store.table());
    Departure known = latest.get(state.key());
    RowImage row = state.row();
    // A user's trigger or default may have changed the values that were read back.
    boolean spared =
        arriving != null
            && row != null
            && (state.isChanged() || !store.table().adopted())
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
  @Nullable Departure after(Key key, RowImage row) {
    Departure known = latest.isEmpty() ? null : latest.get(key);
    return known != null && known.follows(row.version().position()) ? known : null;
  }

  void put(Key key, Departure departure) {
    if (!departure.equals(latest.put(key, departure))) {
      changed.add(key);
    }
  }

  void store() {
    Map<String, byte[]> markers = new HashMap<>();
    changed.forEach(
        key -> markers.put(key.text(), Objects.requireNonNull(latest.get(key)).encode()));
    store.putMarkers(MarkerKind.DEPARTURE, markers);
  }
}
