package io.tailrace.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.merge.HistoryReader.Demand;
import io.tailrace.merge.VersionHistory.Version;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.ChangeIdentity;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Position;
import io.tailrace.schema.Edit;
import io.tailrace.schema.Key;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.Departure;
import io.tailrace.storage.KeyChange;
import io.tailrace.storage.MarkerKind;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.RowVersion;
import io.tailrace.storage.TableState;
import io.tailrace.storage.Truncation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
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
  private final IdentityHashMap<Change, String> identities = new IdentityHashMap<>();
  private final Map<Key, Demand> demands = new LinkedHashMap<>();

  // What one attempt at the edits has read and found.
  private final Map<Key, VersionHistory> histories = new LinkedHashMap<>();
  private final Set<Key> endedBefore = new HashSet<>();
  private final Set<Key> tooShort = new HashSet<>();
  private final List<Edit> repeats = new ArrayList<>();
  private long lacking;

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
    new RepeatFilter(store, tableState, counts, this::identity).writeNew(all, this::writeNew);
  }

  private void writeNew(List<Edit> all) {
    new TruncateSweep(store, tableState, this)
        .begin(new Truncations(store, tableState).record(all, counts));
    List<Edit> edits =
        withoutStored(all.stream().filter(edit -> edit.operation() != Operation.TRUNCATE).toList());
    for (Edit edit : edits) {
      demand(edit.rowKey()).add(edit.position());
      demand(edit.rowKey()).near(identity(edit));
      if (edit.mayCarryValues()) {
        demand(KeyChanges.oldKey(edit)).add(edit.position());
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
    HistoryReader reader = new HistoryReader(store, needsValues ? layout.data() : new int[0]);
    List<Key> keys = List.copyOf(demands.keySet());
    keyChanges.load(keys);
    edits.stream().filter(Edit::mayCarryValues).forEach(keyChanges::remember);
    do {
      tooShort.forEach(key -> demand(key).widen());
      startOver(reader);
      addVersions(edits);
      if (needsValues) {
        keys.forEach(key -> carryValues(key, reader));
      }
      histories.forEach(
          (key, history) -> {
            history.link(tableState.truncations());
            if (!history.isSelfContained()) {
              tooShort.add(key);
            }
          });
    } while (!tooShort.isEmpty());
    repeats.forEach(counts::stale);
    keyChanges.store();
    store();
  }

  /** A redelivered change is known by its identity, however far back it lies. */
  private List<Edit> withoutStored(List<Edit> edits) {
    List<@Nullable Object[]> rowKeys = new ArrayList<>();
    edits.stream()
        .filter(edit -> !tableState.watermark().isBefore(edit.position()))
        .forEach(edit -> rowKeys.add(HistoryReader.rowKey(edit.rowKey(), identity(edit))));
    Set<Key> stored = new HashSet<>();
    store
        .readByRowKey(rowKeys)
        .forEach(row -> stored.add(new Key(TableLayout.pick(row.cells(), layout.rowKey()))));
    List<Edit> fresh = new ArrayList<>(edits.size());
    for (Edit edit : edits) {
      if (!stored.isEmpty()
          && stored.contains(new Key(HistoryReader.rowKey(edit.rowKey(), identity(edit))))) {
        counts.stale(edit);
      } else {
        fresh.add(edit);
      }
    }
    return fresh;
  }

  private String identity(Edit edit) {
    return identities.computeIfAbsent(edit.routed().sent(), ChangeIdentity::of);
  }

  private Demand demand(Key key) {
    return demands.computeIfAbsent(key, first -> new Demand());
  }

  private void startOver(HistoryReader reader) {
    histories.clear();
    endedBefore.clear();
    tooShort.clear();
    repeats.clear();
    lacking = 0;
    load(demands, reader);
  }

  private void addVersions(List<Edit> edits) {
    GapFinder gaps = new GapFinder(store, tableState);
    Set<Key> started = GapFinder.started(edits);
    for (Edit edit : edits) {
      VersionHistory history = history(edit.rowKey());
      if (history.versions().isEmpty()) {
        gaps.foundNothing(edit, started);
      }
      if (edit.mayCarryValues()) {
        checkSpans(KeyChanges.oldKey(edit), edit.position());
      }
      Version version = version(edit);
      Departure departure = Departure.of(edit, store.table());
      if (!(departure == null ? history.add(version) : history.add(version, departure))) {
        repeats.add(edit);
      }
    }
  }

  private boolean checkSpans(Key key, Position position) {
    boolean spans = history(key).spans(position);
    if (!spans) {
      tooShort.add(key);
    }
    return spans;
  }

  private void carryValues(Key key, HistoryReader reader) {
    history(key).carryValues();
    keyChanges.load(List.of(key));
    for (KeyChange keyChange : keyChanges.of(key)) {
      if (history(key).leadsUpTo(keyChange.position())) {
        Key target = keyChange.target();
        demand(target).add(keyChange.position());
        if (!histories.containsKey(target)) {
          load(Map.of(target, demand(target)), reader);
        }
        if (checkSpans(target, keyChange.position())
            && history(target).inherit(keyChange.position(), history(key))) {
          carryValues(target, reader);
        }
      }
    }
  }

  private Version version(Edit edit) {
    String identity = identity(edit);
    RowImage image =
        edit.after() == null
            ? new RowImage(
                layout.spread(edit.rowKey().values(), layout.key()),
                new RowVersion(edit.source(), edit.position()))
            : RowImage.of(edit);
    @Nullable Object[] cells = image.cells().clone();

    cells[change] = identity;
    cells[operation] = edit.operation().label();
    return Version.of(identity, edit, new RowImage(cells, image.version()));
  }

  private void load(Map<Key, Demand> wanted, HistoryReader reader) {
    Map<Key, VersionHistory> read = reader.read(wanted);
    for (Key key : wanted.keySet()) {
      VersionHistory history = Objects.requireNonNull(read.get(key));
      histories.put(key, history);
      history.latest().filter(last -> last.to() != null).ifPresent(last -> endedBefore.add(key));
      lacking -=
          history.versions().stream()
              .filter(version -> version.image().version().missingValues() > 0)
              .count();
    }
  }

  private VersionHistory history(Key key) {
    return Objects.requireNonNull(histories.get(key));
  }

  private void store() {
    List<RowImage> inserts = new ArrayList<>();
    List<RowImage> updates = new ArrayList<>();
    for (VersionHistory history : histories.values()) {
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
    markLastVersions();
  }

  /** A current version shows that it is the last. Of one that has ended, only a marker can. */
  private void markLastVersions() {
    Map<String, byte[]> markers = new HashMap<>();
    histories.forEach(
        (key, history) ->
            history
                .latest()
                .filter(last -> !last.isStored())
                .ifPresent(
                    last -> {
                      if (last.to() != null) {
                        markers.put(key.text(), last.identity().getBytes(UTF_8));
                      } else if (endedBefore.contains(key)) {
                        markers.put(key.text(), new byte[0]);
                      }
                    }));
    store.putMarkers(MarkerKind.LAST_VERSION, markers);
  }

  @Override
  public void truncate(List<RowImage> page, Truncation truncation) {
    List<RowImage> closed = new ArrayList<>();
    for (RowImage row : page) {
      if (row.cells()[validFrom] instanceof Instant from) {
        Instant to = (Instant) row.cells()[validTo];
        row.cells()[validTo] = VersionHistory.endedBy(List.of(truncation), row.version(), from, to);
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
