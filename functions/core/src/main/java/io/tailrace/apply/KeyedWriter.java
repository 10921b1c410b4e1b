package io.tailrace.apply;

import io.tailrace.fold.Cells;
import io.tailrace.fold.Departure;
import io.tailrace.fold.Edit;
import io.tailrace.fold.Image;
import io.tailrace.fold.Key;
import io.tailrace.fold.Move;
import io.tailrace.fold.RowState;
import io.tailrace.fold.Stamp;
import io.tailrace.fold.Truncation;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Gap;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Position;
import io.tailrace.model.Precedence;
import io.tailrace.model.Row;
import io.tailrace.rules.TableRule.Mode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes a table that has one row per key: a mirror, a soft-delete table or a change log. */
final class KeyedWriter {
  private final TableWork work;
  private final Report.Counts counts;
  private final RowStates states;
  private final KeyChanges keyChanges;
  private final GapFinder gaps;
  private final Departures departures;
  private final boolean soft;

  KeyedWriter(TableWork work, Report.Counts counts) {
    this.work = work;
    this.counts = counts;
    states = new RowStates(work);
    keyChanges = new KeyChanges(work);
    gaps = new GapFinder(work);
    departures = new Departures(work);
    soft = work.table().mode() == Mode.SOFT_DELETE;
  }

  /** In a logged stream a tombstone removes a row that is there, and otherwise means nothing. */
  void write(List<Edit> all, boolean logged) throws SQLException {
    Truncations truncations = new Truncations(work);
    for (Truncation truncation : truncations.record(all, counts)) {
      if (soft) {
        truncations.forCoveredRows(truncation, rows -> markDeleted(rows, truncation));
      } else {
        if (work.health().has(Gap.Kind.MISSING_VALUE)) {
          truncations.forCoveredRows(
              truncation,
              rows ->
                  gaps.lackingValues(
                      -rows.stream().filter(row -> row.stamp().missingValues() > 0).count()));
        }
        truncations.deleteRows(truncation);
      }
    }
    List<Edit> edits = new ArrayList<>(all.size());
    for (Edit edit : all) {
      if (edit.operation() == Operation.TRUNCATE) {
        continue;
      }
      if (!soft && work.progress().isTruncated(edit.source(), edit.position())) {
        counts.stale(edit);
      } else {
        edits.add(edit);
      }
    }
    load(edits);
    List<Image> late = new ArrayList<>();
    for (Edit edit : edits) {
      boolean idle = logged && edit.isTombstone() && states.of(edit.rowKey()).row() == null;
      if (idle) {
        counts.idle(edit);
      } else if (!fold(edit, late)) {
        counts.stale(edit);
      }
    }
    passOnLateValues(late);
    keyChanges.store();
    departures.store();
    long missing = states.store();
    counts.missingValues += soft ? 0 : missing;
  }

  private void load(List<Edit> edits) throws SQLException {
    Set<Key> departing = new LinkedHashSet<>();
    Set<Key> toRead = new LinkedHashSet<>();
    List<Edit> firsts = new ArrayList<>();
    Set<Key> leaving = new LinkedHashSet<>();
    Set<Key> left = new LinkedHashSet<>();
    for (Edit edit : edits) {
      Key key = edit.rowKey();
      boolean first = !states.has(key);
      states.of(key);
      if (edit.mayCarryValues()) {
        departing.add(KeyChanges.oldKey(edit));
      } else if (edit.hasNewKey()) {
        left.add(KeyChanges.oldKey(edit));
      }
      if (edit.before() != null) {
        leaving.add(key);
      }
      boolean needsStored =
          edit.isTombstone() || (first && (edit.after() == null ? soft : edit.isPartial()));
      if (needsStored
          || !work.mayWriteBlindly(edit.position())
          || (first && gaps.expectsRow(edit) && work.known().takeProbe())) {
        toRead.add(key);
      }
      if (first) {
        firsts.add(edit);
      }
    }
    states.load(departing, work.layout().data());
    states.load(leaving, work.layout().data());
    loadUnsentAddedColumns(edits);
    states.load(toRead);
    keyChanges.load(departing);
    keyChanges.load(left);
    for (Edit edit : toRead.isEmpty() ? List.<Edit>of() : edits) {
      if (Departure.inOneTransaction(edit.position(), states.of(edit.rowKey()).position())) {
        leaving.add(edit.rowKey());
      }
    }
    departures.load(leaving);
    if (!(toRead.isEmpty() && departing.isEmpty()) && work.table().mode() != Mode.CHANGE_LOG) {
      findGaps(firsts, GapFinder.started(edits));
    }
  }

  /** A row that is older than a column has NULL there, which must not pass for the unsent value. */
  private void loadUnsentAddedColumns(List<Edit> edits) throws SQLException {
    int[] added = work.layout().added();
    if (added.length > 0) {
      states.load(
          edits.stream()
              .filter(edit -> lacksLargeValue(edit, added).length > 0)
              .map(Edit::rowKey)
              .toList(),
          added);
    }
  }

  /** Those of these places that hold a placeholder, which stands for a value and never for NULL. */
  private static int[] lacksLargeValue(Edit edit, int[] places) {
    @Nullable Object[] after = edit.after();
    return after == null || edit.isOpenEnded()
        ? new int[0]
        : IntStream.of(places).filter(place -> !Row.isSent(after[place])).toArray();
  }

  private void findGaps(List<Edit> firsts, Set<Key> started) {
    for (Edit edit : firsts) {
      RowState state = states.of(edit.rowKey());
      Image row = state.row();
      if (row != null) {
        gaps.foundRow(edit, row.stamp());
      } else if (state.found() == RowState.Found.NOTHING) {
        gaps.foundNothing(edit, started);
      }
    }
  }

  /** Folds an edit into its key's state, and says whether it was the newest change there. */
  private boolean fold(Edit edit, List<Image> late) throws SQLException {
    RowState state = states.of(edit.rowKey());
    if (state.found() == RowState.Found.UNREAD) {
      work.assumptions().isNewest(edit.position());
      if (!state.isChanged() && edit.after() != null && edit.operation() != Operation.UPDATE) {
        states.expectNew(state.key());
      }
    }
    Move move = edit.mayCarryValues() ? depart(edit) : null;
    if (edit.after() == null) {
      return departures.spares(edit, state) || remove(state, edit.source(), edit.position());
    } else if (move == null && edit.hasNewKey()) {
      keyChanges.arrived(edit);
    }
    Image image = move == null ? Image.of(edit) : Image.of(edit).inheriting(move);
    boolean newest = write(state, withDefaultsForMissing(image, state.row()));
    if (newest && move == null && work.layout().added().length > 0) {
      state.missesIfNull(lacksLargeValue(edit, work.layout().added()));
    }
    if (!newest && move == null) {
      late.add(image);
    } else if (!newest) {
      // Inherited values can still be bettered within this batch, so they cannot wait.
      passOnLateValues(List.of(image));
    }
    for (Truncation truncation : soft ? work.progress().truncations() : List.<Truncation>of()) {
      if (truncation.covers(edit.source(), edit.position())) {
        remove(state, edit.source(), truncation.position());
      }
    }
    return newest;
  }

  /**
   * A row that comes after a later departure from its key is either the one that left, or stays.
   */
  private boolean write(RowState state, Image image) {
    Departure departure = departures.after(state.key(), image);
    if (departure == null) {
      return state.write(image);
    } else if (departure.spares(image)) {
      state.undelete(departure.position());
      return state.write(image);
    }
    departures.put(state.key(), departure.settledUpTo(image.stamp().position()));
    boolean newest = state.write(image);
    if (newest) {
      remove(state, image.stamp().source(), departure.position());
    }
    return false;
  }

  /** A change from before a column was added shows that the row got that column's default. */
  private Image withDefaultsForMissing(Image arriving, @Nullable Image row) {
    return row == null || row.stamp().missingValues() == 0
        ? arriving
        : withDefaults(arriving, place -> row.stamp().provenance(place).missing());
  }

  /** Gives the chosen columns that an image lacks the values that rows from before them read. */
  private Image withDefaults(Image image, IntPredicate chosen) {
    @Nullable Object[] cells = image.cells().clone();
    for (int place : work.layout().data()) {
      if (Cells.isUntouched(cells[place]) && chosen.test(place)) {
        cells[place] = work.table().columns().get(place).fillValue().orElse(null);
      }
    }
    return new Image(cells, image.stamp());
  }

  /** Either half of a key change says that the old row has left, with whatever values it had. */
  private Move depart(Edit edit) throws SQLException {
    RowState old = states.of(KeyChanges.oldKey(edit));
    Move move = keyChanges.remember(edit);
    List<Integer> gained = new ArrayList<>();
    keyChanges.of(old.key()).stream()
        .filter(other -> !other.equals(move))
        .forEach(other -> gained.addAll(move.learn(other)));
    Image row = old.row();
    if (row != null) {
      gained.addAll(move.learn(withDefaults(row, place -> true)));
    }
    passOn(old.key(), move, gained);
    if (edit.after() != null) {
      remove(old, edit.source(), edit.position());
      keyChanges.arrived(edit);
    } else if (hasArrived(move)) {
      keyChanges.arrived(edit);
    }
    return move;
  }

  private boolean hasArrived(Move move) throws SQLException {
    states.load(List.of(move.target()));
    Image row = states.of(move.target()).row();
    return row != null
        && row.stamp().missingValues() == 0
        && Precedence.sameMoment(row.stamp().position(), move.position());
  }

  /** A late change may hold a value that its row has since taken to another key. */
  private void passOnLateValues(List<Image> late) throws SQLException {
    if (!work.progress().hasMoves()) {
      return;
    }
    keyChanges.load(late.stream().map(image -> work.layout().keyOf(image.cells())).toList());
    for (Image image : late) {
      Key key = work.layout().keyOf(image.cells());
      for (Move move : keyChanges.of(key)) {
        passOn(key, move, move.learn(withDefaults(image, place -> true)));
      }
    }
  }

  /** Hands values that a move has gained to its new row, and on to where that row went. */
  private void passOn(Key from, Move move, List<Integer> columns) throws SQLException {
    if (columns.isEmpty()) {
      return;
    }
    keyChanges.changed(from);
    Key to = move.target();
    states.load(List.of(to));
    keyChanges.load(List.of(to));
    List<Integer> known = columns.stream().filter(move::has).toList();
    known.forEach(column -> states.of(to).inherit(move.position(), column, move.value(column)));
    for (Move next : keyChanges.of(to)) {
      passOn(
          to,
          next,
          known.stream().filter(c -> next.inherit(move.position(), c, move.value(c))).toList());
    }
  }

  /** A soft delete is an update that sends only the flag, so late changes still fill the row. */
  private boolean remove(RowState state, int source, Position position) {
    if (!soft) {
      return state.delete(position);
    }
    Layout layout = work.layout();
    @Nullable Object[] cells = layout.spread(state.key().values(), layout.key());
    for (int place : layout.data()) {
      cells[place] = Cells.isUntouched(cells[place]) ? Row.UNSENT : cells[place];
    }
    cells[layout.place(OwnColumn.DELETED)] = true;
    return state.write(new Image(cells, new Stamp(source, position, layout.width(), Map.of())));
  }

  private void markDeleted(List<Image> rows, Truncation truncation) throws SQLException {
    RowStates page = new RowStates(work);
    for (Image row : rows) {
      RowState state = page.of(work.layout().keyOf(row.cells()));
      state.foundRow(row);
      remove(state, truncation.source(), truncation.position());
    }
    page.store();
  }
}
