package io.tailrace.storage;

import io.tailrace.model.Change.Operation;
import io.tailrace.model.Gap;
import io.tailrace.model.Position;
import io.tailrace.model.Precedence;
import io.tailrace.schema.Edit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * What a keyed table has seen of each source's history, as far as that can show a gap. Each finding
 * depends only on which changes have come, and not on their order.
 */
public final class Coverage {
  private static final long LONGEST_SNAPSHOT_PAUSE = TimeUnit.MINUTES.toMicros(1);

  private static final int DELETES = 1;
  private static final int UPDATES = 2;

  private static final Gap NEW_SNAPSHOT =
      new Gap(
          Gap.Kind.NEW_SNAPSHOT,
          "",
          "A new snapshot came over earlier rows, and does not say which of them were deleted meanwhile.");

  private static final class OfSource {
    private Position earliest = Position.NONE;
    private Position latestSnapshot = Position.NONE;
  }

  private final Map<Integer, OfSource> sources = new TreeMap<>();
  private boolean loadedBesideLog;

  /** A bit for deletes and one for updates, set once such a change has come. */
  private int seen;

  /**
   * Whether every row's insert must come. That is not so once rows were read at no one place in the
   * log, as by DMS, an incremental snapshot or a repair: such a read misses a row that is deleted
   * while it runs.
   */
  public boolean expectsEveryInsert() {
    return !loadedBesideLog;
  }

  public void loadedBesideLog(Health health) {
    loadedBesideLog = true;
    health.clear(Gap.Kind.JOINED_MIDSTREAM);
  }

  /**
   * Takes note of edits that no truncate covers.
   *
   * @param before the table's watermark without them
   */
  public void observe(List<Edit> edits, HighWatermark before, Health health) {
    if (sources.isEmpty() && !before.isEmpty() && !edits.isEmpty()) {
      observeAfterFormat1(edits.get(0).position(), before, health);
    }

    OfSource source = null;
    int place = -1;
    for (Edit edit : edits) {
      if (edit.operation() == Operation.SNAPSHOT && !edit.position().isSnapshot()) {
        loadedBesideLog(health);
      } else if (!edit.isTombstone()) {
        if (source == null || place != edit.source()) {
          place = edit.source();
          source = sources.computeIfAbsent(place, first -> new OfSource());
        }
        observePosition(source, edit.position(), before, health);
        seen |= edit.operation() == Operation.DELETE ? DELETES : 0;
        seen |= edit.operation() == Operation.UPDATE ? UPDATES : 0;
      }
    }
  }

  /** Format 1 kept none of this, so only the time of its last change tells a snapshot as new. */
  private void observeAfterFormat1(Position first, HighWatermark before, Health health) {
    loadedBesideLog = true;
    if (first.isSnapshot() && first.time() > before.time() + LONGEST_SNAPSHOT_PAUSE) {
      health.open(NEW_SNAPSHOT);
    }
  }

  private static void observePosition(
      OfSource source, Position position, HighWatermark before, Health health) {
    boolean moved = false;
    if (source.earliest.equals(Position.NONE)
        || (!before.isBefore(position) && precedes(position, source.earliest))) {
      source.earliest = position;
      moved = true;
    }
    if (position.isSnapshot()
        && (source.latestSnapshot.equals(Position.NONE)
            || precedes(source.latestSnapshot, position))) {
      source.latestSnapshot = position;
      moved = true;
    }
    if (moved
        && source.latestSnapshot.isSnapshot()
        && precedes(source.earliest, source.latestSnapshot)) {
      health.open(NEW_SNAPSHOT);
    }
  }

  /** The rows of one snapshot have no order among themselves. */
  private static boolean precedes(Position one, Position other) {
    boolean oneSnapshot =
        one.isSnapshot()
            && other.isSnapshot()
            && Precedence.compareLogs(one.log(), other.log()) == 0;
    return !oneSnapshot && Precedence.compare(one, other) < 0;
  }

  public boolean sawDelete() {
    return (seen & DELETES) != 0;
  }

  public boolean sawUpdate() {
    return (seen & UPDATES) != 0;
  }

  /** A truncate leaves nothing of what came before it. */
  public void truncated(Truncation truncation) {
    OfSource source = sources.get(truncation.source());
    if (source != null && truncation.covers(truncation.source(), source.earliest)) {
      source.earliest = Position.NONE;
    }
  }

  void write(BinaryCodec.Out out) {
    out.flag(loadedBesideLog).number(seen);
    out.list(
        sources.entrySet(),
        entry -> {
          OfSource source = entry.getValue();
          out.number(entry.getKey()).position(source.earliest).position(source.latestSnapshot);
        });
  }

  static Coverage read(BinaryCodec.In in) {
    Coverage coverage = new Coverage();
    coverage.loadedBesideLog = in.flag();
    coverage.seen = in.count();
    for (int left = in.count(); left > 0; left--) {
      OfSource source = new OfSource();
      coverage.sources.put(in.count(), source);
      source.earliest = in.position();
      source.latestSnapshot = in.position();
    }
    return coverage;
  }
}
