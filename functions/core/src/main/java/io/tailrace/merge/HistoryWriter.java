package io.tailrace.merge;

import io.tailrace.merge.VersionHistory.Version;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.ChangeIdentity;
import io.tailrace.model.OwnColumn;
import io.tailrace.schema.Edit;
import io.tailrace.schema.Key;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.Departure;
import io.tailrace.storage.KeyChange;
import io.tailrace.storage.Locking;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.RowVersion;
import io.tailrace.storage.TableState;
import io.tailrace.storage.Truncation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes a table that keeps every version of each row, with the time for which it held. */
final class HistoryWriter implements TableWriter {
  private final TableStore store;
  private final TableState tableState;
  private final TableCounts counts;
  private final TableLayout layout;
  private final KeyChanges keyChanges;
  private final int change;
  private final int operation;
  private final int validFrom;
  private final int validTo;
  private long lacking;
  private final Map<Key, VersionHistory> histories = new LinkedHashMap<>();

  HistoryWriter(TableStore store, TableState tableState, ReadSet reads, TableCounts counts) {
    this.store = store;
    this.tableState = tableState;
    this.counts = counts;
    layout = store.layout();
    keyChanges = new KeyChanges(store, tableState, reads);
    change = layout.place(OwnColumn.CHANGE);
    operation = layout.place(OwnColumn.OPERATION);
    validFrom = layout.place(OwnColumn.VALID_FROM);
    validTo = layout.place(OwnColumn.VALID_TO);
  }

  @Override
  public void write(List<Edit> all) {
    List<Truncation> truncations = new Truncations(store, tableState).record(all, counts);
    if (!truncations.isEmpty()) {
      store.scan(new int[] {validFrom, validTo}, page -> close(page, truncations));
    }
    List<Edit> edits = all.stream().filter(edit -> edit.operation() != Operation.TRUNCATE).toList();
    Set<Key> keys = new LinkedHashSet<>();
    for (Edit edit : edits) {
      keys.add(edit.rowKey());
      if (edit.mayCarryValues()) {
        keys.add(KeyChanges.oldKey(edit));
      }
    }
    // Values are read only where they may have to pass from one version to another.
    boolean needsValues =
        tableState.hasKeyChanges()
            || edits.stream()
                .anyMatch(
                    e ->
                        e.isPartial()
                            || e.mayCarryValues()
                            || e.before() != null
                            || !tableState.watermark().isBefore(e.position()));
    load(keys, needsValues ? layout.data() : new int[0]);
    keyChanges.load(keys);
    GapFinder gaps = new GapFinder(store, tableState);
    Set<Key> started = GapFinder.started(edits);
    for (Edit edit : edits) {
      VersionHistory history = history(edit.rowKey());
      if (history.versions().isEmpty()) {
        gaps.foundNothing(edit, started);
      }
      if (edit.mayCarryValues()) {
        keyChanges.remember(edit);
      }
      Departure departure = Departure.of(edit, store.table());
      if (!(departure == null
          ? history.add(version(edit))
          : history.add(version(edit), departure))) {
        counts.stale(edit);
      }
    }
    if (needsValues) {
      for (Key key : keys) {
        carryValues(key);
      }
    }
    keyChanges.store();
    store();
  }

  private void carryValues(Key key) {
    history(key).carryValues();
    keyChanges.load(List.of(key));
    for (KeyChange keyChange : keyChanges.of(key)) {
      load(List.of(keyChange.target()), layout.data());
      if (history(keyChange.target()).inherit(keyChange.position(), history(key))) {
        carryValues(keyChange.target());
      }
    }
  }

  private Version version(Edit edit) {
    RowImage image =
        edit.after() == null
            ? new RowImage(
                layout.spread(edit.rowKey().values(), layout.key()),
                new RowVersion(edit.source(), edit.position()))
            : RowImage.of(edit);
    @Nullable Object[] cells = image.cells().clone();
    String identity = ChangeIdentity.of(edit.routed().sent());
    cells[change] = identity;
    cells[operation] = edit.operation().label();
    return Version.of(identity, edit, new RowImage(cells, image.version()));
  }

  private void load(Collection<Key> keys, int[] values) {
    Set<Key> unread = new HashSet<>();
    for (Key key : keys) {
      if (histories.putIfAbsent(key, new VersionHistory()) == null) {
        unread.add(key);
      }
    }
    for (RowImage row :
        store.read(unread, TableLayout.both(values, operation, validFrom, validTo), Locking.NONE)) {
      @Nullable Object[] cells = row.cells();
      Key key = layout.keyOf(cells);
      if (unread.contains(key)
          && cells[change] instanceof String identity
          && cells[validFrom] instanceof Instant from) {
        lacking -= row.version().missingValues() > 0 ? 1 : 0;
        boolean delete = Operation.DELETE.label().equals(cells[operation]);
        history(key).add(new Version(identity, delete, row, from, (Instant) cells[validTo]));
      }
    }
  }

  private VersionHistory history(Key key) {
    return Objects.requireNonNull(histories.get(key));
  }

  private void store() {
    List<RowImage> inserts = new ArrayList<>();
    List<RowImage> updates = new ArrayList<>();
    for (VersionHistory history : histories.values()) {
      history.link(tableState.truncations());
      for (Version version : history.versions()) {
        lacking += version.image().version().missingValues() > 0 ? 1 : 0;
        if (version.isChanged()) {
          RowImage image = version.image();
          image.cells()[validFrom] = version.from();
          image.cells()[validTo] = version.to();
          counts.missing(image.version().missingValues());
          (version.isStored() ? updates : inserts).add(image);
        }
      }
    }
    new GapFinder(store, tableState).lackingValues(lacking);
    store.upsert(updates);
    store.insert(inserts);
  }

  private void close(List<RowImage> page, List<Truncation> truncations) {
    List<RowImage> closed = new ArrayList<>();
    for (RowImage row : page) {
      if (row.cells()[validFrom] instanceof Instant from) {
        Instant to = (Instant) row.cells()[validTo];
        row.cells()[validTo] = VersionHistory.endedBy(truncations, row.version(), from, to);
        if (!Objects.equals(to, row.cells()[validTo])) {
          closed.add(row);
        }
      }
    }
    store.upsert(closed);
  }

  @Override
  public void repair(List<Edit> edits) {
    new HistoryRepair(store, tableState).addVersions(edits);
  }
}
