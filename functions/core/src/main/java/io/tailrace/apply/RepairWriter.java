package io.tailrace.apply;

import io.tailrace.catalog.Markers;
import io.tailrace.dialect.Statements.Locking;
import io.tailrace.fold.Edit;
import io.tailrace.fold.Image;
import io.tailrace.fold.Key;
import io.tailrace.fold.RowState;
import io.tailrace.fold.Stamp;
import io.tailrace.fold.Timeline;
import io.tailrace.fold.Timeline.Version;
import io.tailrace.fold.Truncation;
import io.tailrace.fold.Wire;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Position;
import io.tailrace.rules.TableRule.Mode;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a repair's rows at positions that no change still to come is older than. */
record RepairWriter(TableWork work) {
  /** Sorts before the identity of every change. */
  private static final String FIRST_VERSION = "0000000000000000-0000000000000000-0000000000";

  private static final String REPAIR = "-r";

  void write(List<Edit> edits) throws SQLException {
    if (work.table().isKeyless()) {
      append(edits);
    } else if (work.table().mode() == Mode.HISTORY) {
      addVersions(edits);
    } else {
      replace(edits);
    }
  }

  private void replace(List<Edit> edits) throws SQLException {
    RowStates states = new RowStates(work);
    states.load(edits.stream().map(Edit::rowKey).toList());
    List<Image> deletes = new ArrayList<>();
    List<Image> updates = new ArrayList<>();
    List<Image> inserts = new ArrayList<>();
    Map<String, byte[]> markers = new LinkedHashMap<>();
    for (Edit edit : edits) {
      RowState state = states.of(edit.rowKey());
      Image stored = state.row();
      Position kept = stored == null ? state.deletion() : stored.stamp().position();
      if (edit.after() != null) {
        // The new stamp forgets which values were missing or came from older changes.
        Image row = new Image(edit.after(), new Stamp(edit.source(), kept));
        (stored == null ? inserts : updates).add(row);
      } else if (stored != null && work.table().mode() == Mode.SOFT_DELETE) {
        stored.cells()[work.layout().place(OwnColumn.DELETED)] = true;
        updates.add(stored);
      } else if (stored != null) {
        deletes.add(stored);
        markers.put(edit.rowKey().text(), new Wire.Out().position(kept).bytes());
      }
    }
    work.rows().delete(deletes);
    work.markers().put(work.table().id(), Markers.Kind.DELETE, markers);
    work.rows().upsert(updates);
    work.rows().insert(inserts);
  }

  private void append(List<Edit> edits) throws SQLException {
    List<Image> rows = new ArrayList<>();
    RowHash hash = null;
    for (Edit edit : edits) {
      @Nullable Object[] cells = Objects.requireNonNull(edit.after());
      hash = hash == null ? new RowHash(work, cells) : hash;
      cells[work.layout().place(OwnColumn.HASH)] = HexFormat.of().parseHex(hash.of(cells));
      rows.add(new Image(cells, new Stamp(edit.source(), afterTruncations(edit.source()))));
    }
    if (hash != null && hash.shape() != work.progress().hashShape()) {
      work.progress().hashedAs(0);
    }
    work.rows().insert(rows);
  }

  /** The earliest position that the truncates so far have spared. */
  private Position afterTruncations(int source) {
    long time = 0;
    long emitted = 0;
    for (Truncation truncation : work.progress().truncations()) {
      if (truncation.source() == source) {
        time = Math.max(time, truncation.position().time());
        emitted = Math.max(emitted, truncation.position().sent());
      }
    }
    return new Position(null, time + 1, 0, 0, emitted + 1, 0);
  }

  /** The past is left as it was: the current version ends, and a new one follows it. */
  private void addVersions(List<Edit> edits) throws SQLException {
    Layout layout = work.layout();
    int validTo = layout.place(OwnColumn.VALID_TO);
    Map<Key, Timeline> timelines = timelines(edits);
    List<Image> ended = new ArrayList<>();
    List<Image> added = new ArrayList<>();
    Instant now = Instant.now().truncatedTo(ChronoUnit.MICROS);
    for (Edit edit : edits) {
      List<Version> versions = timelines.getOrDefault(edit.rowKey(), new Timeline()).versions();
      Version last = versions.isEmpty() ? null : versions.get(versions.size() - 1);
      Position position = follow(last, edit.source());
      Instant from = Objects.requireNonNullElse(position.moment(), now);
      from = last != null && last.from().isAfter(from) ? last.from() : from;
      for (Version version : versions) {
        if (version.to() == null) {
          version.image().cells()[validTo] = from;
          ended.add(version.image());
        }
      }
      @Nullable Object[] cells =
          edit.after() != null ? edit.after() : layout.spread(edit.rowKey().values(), layout.key());
      cells[layout.place(OwnColumn.CHANGE)] = identityAfter(last, now);
      cells[layout.place(OwnColumn.OPERATION)] =
          (edit.after() == null ? Operation.DELETE : Operation.SNAPSHOT).label();
      cells[layout.place(OwnColumn.VALID_FROM)] = from;
      cells[validTo] = edit.after() == null ? from : null;
      added.add(new Image(cells, new Stamp(edit.source(), position)));
    }
    work.rows().upsert(ended);
    work.rows().insert(added);
  }

  private Map<Key, Timeline> timelines(List<Edit> edits) throws SQLException {
    Layout layout = work.layout();
    int from = layout.place(OwnColumn.VALID_FROM);
    int to = layout.place(OwnColumn.VALID_TO);
    int[] places = {from, to, layout.place(OwnColumn.OPERATION)};
    Map<Key, Timeline> timelines = new HashMap<>();
    List<Key> keys = edits.stream().map(Edit::rowKey).toList();
    for (Image row : work.rows().read(keys, places, Locking.NONE)) {
      if (row.cells()[from] instanceof Instant start) {
        timelines
            .computeIfAbsent(layout.keyOf(row.cells()), key -> new Timeline())
            .add(new Version("", false, row, start, (Instant) row.cells()[to]));
      }
    }
    return timelines;
  }

  /** The last version's place without its time, so that the new one holds from the repair on. */
  private Position follow(@Nullable Version last, int source) {
    Position place = last == null ? Position.NONE : last.image().stamp().position();
    Position timeless =
        new Position(
            place.log(), Position.UNKNOWN, place.stream(), place.offset(), Position.UNKNOWN, 0);
    return Stream.of(timeless, place)
        .filter(position -> !work.progress().isTruncated(source, position))
        .findFirst()
        .orElseGet(() -> afterTruncations(source));
  }

  /** Versions at one position stay in the order of their identities. */
  private String identityAfter(@Nullable Version last, Instant now) {
    String before =
        last == null
            ? FIRST_VERSION
            : String.valueOf(last.image().cells()[work.layout().place(OwnColumn.CHANGE)]);
    return before.split(REPAIR, 2)[0] + REPAIR + HexFormat.of().toHexDigits(now.toEpochMilli());
  }
}
