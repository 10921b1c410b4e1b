package io.tailrace.apply;

import io.tailrace.dialect.Statements.Locking;
import io.tailrace.fold.Departure;
import io.tailrace.fold.Edit;
import io.tailrace.fold.Image;
import io.tailrace.fold.Key;
import io.tailrace.fold.Move;
import io.tailrace.fold.Stamp;
import io.tailrace.fold.Timeline;
import io.tailrace.fold.Timeline.Version;
import io.tailrace.fold.Truncation;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Identity;
import io.tailrace.model.OwnColumn;
import java.sql.SQLException;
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
final class HistoryWriter {
  private final TableWork work;
  private final Report.Counts counts;
  private final Layout layout;
  private final KeyChanges keyChanges;
  private final int change;
  private final int operation;
  private final int validFrom;
  private final int validTo;
  private long lacking;
  private final Map<Key, Timeline> timelines = new LinkedHashMap<>();

  HistoryWriter(TableWork work, Report.Counts counts) {
    this.work = work;
    this.counts = counts;
    layout = work.layout();
    keyChanges = new KeyChanges(work);
    change = layout.place(OwnColumn.CHANGE);
    operation = layout.place(OwnColumn.OPERATION);
    validFrom = layout.place(OwnColumn.VALID_FROM);
    validTo = layout.place(OwnColumn.VALID_TO);
  }

  void write(List<Edit> all) throws SQLException {
    List<Truncation> truncations = new Truncations(work).record(all, counts);
    if (!truncations.isEmpty()) {
      work.rows().scan(new int[] {validFrom, validTo}, page -> close(page, truncations));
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
        work.progress().hasMoves()
            || edits.stream()
                .anyMatch(
                    e ->
                        e.isPartial()
                            || e.mayCarryValues()
                            || e.before() != null
                            || !work.progress().mark().isBefore(e.position()));
    load(keys, needsValues ? layout.data() : new int[0]);
    keyChanges.load(keys);
    GapFinder gaps = new GapFinder(work);
    Set<Key> started = GapFinder.started(edits);
    for (Edit edit : edits) {
      Timeline timeline = timeline(edit.rowKey());
      if (timeline.versions().isEmpty()) {
        gaps.foundNothing(edit, started);
      }
      if (edit.mayCarryValues()) {
        keyChanges.remember(edit);
      }
      Departure departure = Departure.of(edit, work.table());
      if (!(departure == null
          ? timeline.add(version(edit))
          : timeline.add(version(edit), departure))) {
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

  private void carryValues(Key key) throws SQLException {
    timeline(key).carryValues();
    keyChanges.load(List.of(key));
    for (Move move : keyChanges.of(key)) {
      load(List.of(move.target()), layout.data());
      if (timeline(move.target()).inherit(move.position(), timeline(key))) {
        carryValues(move.target());
      }
    }
  }

  private Version version(Edit edit) {
    Image image =
        edit.after() == null
            ? new Image(
                layout.spread(edit.rowKey().values(), layout.key()),
                new Stamp(edit.source(), edit.position()))
            : Image.of(edit);
    @Nullable Object[] cells = image.cells().clone();
    String identity = Identity.of(edit.routed().change());
    cells[change] = identity;
    cells[operation] = edit.operation().label();
    return Version.of(identity, edit, new Image(cells, image.stamp()));
  }

  private void load(Collection<Key> keys, int[] values) throws SQLException {
    Set<Key> unread = new HashSet<>();
    for (Key key : keys) {
      if (timelines.putIfAbsent(key, new Timeline()) == null) {
        unread.add(key);
      }
    }
    for (Image row :
        work.rows()
            .read(unread, Layout.both(values, operation, validFrom, validTo), Locking.NONE)) {
      @Nullable Object[] cells = row.cells();
      Key key = layout.keyOf(cells);
      if (unread.contains(key)
          && cells[change] instanceof String identity
          && cells[validFrom] instanceof Instant from) {
        lacking -= row.stamp().missingValues() > 0 ? 1 : 0;
        boolean delete = Operation.DELETE.label().equals(cells[operation]);
        timeline(key).add(new Version(identity, delete, row, from, (Instant) cells[validTo]));
      }
    }
  }

  private Timeline timeline(Key key) {
    return Objects.requireNonNull(timelines.get(key));
  }

  private void store() throws SQLException {
    List<Image> inserts = new ArrayList<>();
    List<Image> updates = new ArrayList<>();
    for (Timeline timeline : timelines.values()) {
      timeline.link(work.progress().truncations());
      for (Version version : timeline.versions()) {
        lacking += version.image().stamp().missingValues() > 0 ? 1 : 0;
        if (version.isChanged()) {
          Image image = version.image();
          image.cells()[validFrom] = version.from();
          image.cells()[validTo] = version.to();
          counts.missingValues += image.stamp().missingValues();
          (version.isStored() ? updates : inserts).add(image);
        }
      }
    }
    new GapFinder(work).lackingValues(lacking);
    work.rows().upsert(updates);
    work.rows().insert(inserts);
  }

  private void close(List<Image> page, List<Truncation> truncations) throws SQLException {
    List<Image> closed = new ArrayList<>();
    for (Image row : page) {
      if (row.cells()[validFrom] instanceof Instant from) {
        Instant to = (Instant) row.cells()[validTo];
        row.cells()[validTo] = Timeline.endedBy(truncations, row.stamp(), from, to);
        if (!Objects.equals(to, row.cells()[validTo])) {
          closed.add(row);
        }
      }
    }
    work.rows().upsert(closed);
  }
}
