package io.tailrace.merge;

import io.tailrace.merge.HistoryReader.Demand;
import io.tailrace.merge.VersionHistory.Version;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Position;
import io.tailrace.schema.Edit;
import io.tailrace.schema.Key;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.RowVersion;
import io.tailrace.storage.TableState;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Repairs a history table at positions that no change still to come is older than. */
record HistoryRepair(TableStore store, TableState tableState) {
  /** Sorts before the identity of every change. */
  private static final String FIRST_VERSION = "0000000000000000-0000000000000000-0000000000";

  private static final String REPAIR = "-r";

  /** The past is left as it was: the current version ends, and a new one follows it. */
  void addVersions(List<Edit> edits) {
    TableLayout layout = store.layout();
    int validTo = layout.place(OwnColumn.VALID_TO);
    Map<Key, VersionHistory> histories = histories(edits);
    List<RowImage> ended = new ArrayList<>();
    List<RowImage> added = new ArrayList<>();
    Instant now = Instant.now().truncatedTo(ChronoUnit.MICROS);
    for (Edit edit : edits) {
      List<Version> versions =
          histories.getOrDefault(edit.rowKey(), new VersionHistory()).versions();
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
      added.add(new RowImage(cells, new RowVersion(edit.source(), position)));
    }
    store.upsert(ended);
    store.insert(added);
  }

  private Map<Key, VersionHistory> histories(List<Edit> edits) {
    Map<Key, Demand> demands = new LinkedHashMap<>();
    edits.forEach(edit -> demands.put(edit.rowKey(), Demand.ofLast()));
    return new HistoryReader(store, new int[0]).read(demands);
  }

  /** The last version's place without its time, so that the new one holds from the repair on. */
  private Position follow(@Nullable Version last, int source) {
    Position place = last == null ? Position.NONE : last.image().version().position();
    Position timeless =
        new Position(
            place.log(), Position.UNKNOWN, place.stream(), place.offset(), Position.UNKNOWN, 0);
    return Stream.of(timeless, place)
        .filter(position -> !tableState.isTruncated(source, position))
        .findFirst()
        .orElseGet(() -> tableState.afterTruncations(source));
  }

  /** Versions at one position stay in the order of their identities. */
  private static String identityAfter(@Nullable Version last, Instant now) {
    String before = last == null ? FIRST_VERSION : last.identity();
    return before.split(REPAIR, 2)[0] + REPAIR + HexFormat.of().toHexDigits(now.toEpochMilli());
  }
}
