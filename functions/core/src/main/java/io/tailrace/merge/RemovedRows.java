package io.tailrace.merge;

import io.tailrace.model.Gap;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Phase;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.storage.Locking;
import io.tailrace.storage.MarkerKind;
import io.tailrace.storage.RowCounts;
import io.tailrace.storage.RowHash;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks a keyless table against the changes that its {@link DedupLog} calls repeats. A row that
 * was taken is either there or in a tally with its delete, unless someone truncated or restored the
 * table.
 */
record RemovedRows(TableStore store, TableState tableState) {
  private static final Gap REMOVED =
      new Gap(
          Gap.Kind.ROWS_REMOVED,
          "",
          "The table lacks changes that it took earlier, as after a TRUNCATE or a restore.");

  /** What the table and its tallies hold of the rows with one hash. */
  private static final class Traces {
    private final Set<Long> times = new HashSet<>();
    private final Set<Position> deleted = new HashSet<>();
    private boolean incomplete;
    private boolean revived;

    boolean lacks(Position insert) {
      return !incomplete && !times.contains(insert.time());
    }
  }

  /**
   * Marks a table that lacks some of the repeats, and says whether it lacks everything. Then
   * nothing can be there twice, and it may take all changes again.
   */
  boolean wasEmptied(List<HashedEdit> repeats, List<HashedEdit> fresh) {
    // Fails if the table has been dropped, in which case these are not repeats after all.
    boolean empty = store.isEmpty();
    if (tableState.watermark().isEmpty() || store.table().mode() != Mode.MIRROR) {
      return empty && !tableState.watermark().isEmpty();
    }
    // Under other columns a row has another hash, and a repair removes rows without a trace.
    Map<RowHash, Boolean> current = new HashMap<>();
    boolean repaired = !tableState.coverage().expectsEveryInsert();
    List<HashedEdit> checked = new ArrayList<>();
    boolean proven = !repaired;
    for (HashedEdit repeat : repeats) {
      Position position = repeat.edit().position();
      boolean sameHashes =
          current.computeIfAbsent(repeat.hash(), h -> h.shape() == tableState.hashShape());
      if ((empty || (sameHashes && !repaired))
          && position.phase() != Phase.INCREMENTAL
          && !tableState.isTruncated(repeat.edit().source(), position)) {
        checked.add(repeat);
        proven &= sameHashes;
      }
    }
    if (!anyUndone(checked, fresh)) {
      return false;
    }
    tableState.health().open(REMOVED);
    return empty && proven;
  }

  private boolean anyUndone(List<HashedEdit> repeats, List<HashedEdit> fresh) {
    Map<@Nullable String, Traces> traces = new HashMap<>();
    List<String> hashes =
        repeats.stream()
            .flatMap(
                r -> Stream.concat(Stream.ofNullable(r.before()), Stream.ofNullable(r.after())))
            .distinct()
            .toList();
    hashes.forEach(hash -> traces.put(hash, new Traces()));
    readTallies(hashes, traces);
    readRows(hashes, traces);
    for (HashedEdit edit : fresh) {
      Traces of = traces.get(edit.after());
      if (of != null) {
        of.times.add(edit.edit().position().time());
      }
    }
    for (HashedEdit repeat : repeats) {
      Traces of = traces.get(repeat.after());
      if (of != null && of.lacks(repeat.edit().position())) {
        return true;
      }
    }
    return traces.values().stream().anyMatch(of -> of.revived);
  }

  private void readTallies(List<String> hashes, Map<@Nullable String, Traces> traces) {
    store
        .readMarkers(MarkerKind.ROW_COUNTS, hashes, Locking.NONE)
        .forEach(
            (hash, stored) -> {
              RowCounts tally = new RowCounts();
              tally.addRemembered(stored);
              Traces of = traces.computeIfAbsent(hash, unused -> new Traces());
              of.incomplete = tally.isFull();
              of.deleted.addAll(tally.inserts());
              of.deleted.forEach(insert -> of.times.add(insert.time()));
            });
  }

  private void readRows(List<String> hashes, Map<@Nullable String, Traces> traces) {
    int place = store.layout().place(OwnColumn.HASH);
    List<@Nullable Object[]> keys = new ArrayList<>();
    hashes.forEach(hash -> keys.add(new Object[] {HexFormat.of().parseHex(hash)}));
    for (RowImage row : store.readByHash(keys, new int[] {place})) {
      Traces of = traces.get(HexFormat.of().formatHex((byte[]) row.cells()[place]));
      Position position = row.version().position();
      if (of != null) {
        of.times.add(position.time());
        // A row that a repair or someone else wrote can stand for any insert.
        boolean unplaced = position.log() == null && position.stream() == 0;
        of.incomplete |= unplaced;
        of.revived |= !unplaced && of.deleted.contains(position);
      }
    }
  }
}
