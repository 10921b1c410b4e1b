package io.tailrace.engine;

import io.tailrace.cache.BoundedCache;
import io.tailrace.model.Change;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnLayouts;
import io.tailrace.model.FirstSight;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.DeclaredType;
import io.tailrace.rules.Router;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Picks out the changes that say something new about their source, which nearly none does. */
final class SourceTracker {
  private record Sight(SourceTable table, Schema schema, String topic) {}

  /** The shapes that have been passed on. */
  private static final class Sights {
    private final BoundedCache<Sight, Sight> seen = new BoundedCache<>();
    private @Nullable Sight last;

    /** Says whether it is new. */
    boolean add(Sight sight) {
      if (sight.equals(last)) {
        return false;
      }
      last = sight;
      if (seen.find(sight) != null) {
        return false;
      }
      seen.keep(sight, sight, sight.schema().weight());
      return true;
    }
  }

  private final Duration trustedFor;
  private Sights taken = new Sights();
  private Sights leftOut = new Sights();
  private long trustedUntil;

  SourceTracker(Duration trustedFor) {
    this.trustedFor = trustedFor;
  }

  /**
   * Someone may have emptied our tables, as they may have altered theirs. Rows that are left out
   * are not worth a transaction to find that out.
   */
  void forgetIfOld() {
    long now = System.currentTimeMillis();
    if (now >= trustedUntil) {
      taken = new Sights();
      trustedUntil = now + trustedFor.toMillis();
    }
  }

  /** Call this whenever what it has passed on may not have been stored. */
  void forget() {
    taken = new Sights();
    leftOut = new Sights();
  }

  /** What a change that some table takes shows of its source, or null if that is not new. */
  @Nullable KnownSource news(Change change) {
    Schema schema = change.shape();
    String topic = change.origin().topic();
    if (schema == null || !taken.add(new Sight(change.table(), schema, topic))) {
      return null;
    }
    return source(change, schema, topic.isEmpty() ? Set.of() : Set.of(topic), false);
  }

  /** The same for a change that the rules leave out, if its table must be known when renamed. */
  @Nullable KnownSource newsOfLeftOut(Change change, Router router) {
    Schema schema = change.shape();
    if (schema == null
        || !isWhole(change, schema)
        || !leftOut.add(new Sight(change.table(), schema, ""))) {
      return null;
    }
    return router.watchesForRename(change.table()) ? source(change, schema, Set.of(), true) : null;
  }

  private static KnownSource source(
      Change change, Schema schema, Set<String> topics, boolean shapeOnly) {
    List<Column> columns =
        isWhole(change, schema)
            ? schema.columns().stream().map(c -> new Column(c.name(), c.type())).toList()
            : List.of();
    FirstSight sight = FirstSight.of(change.position());
    boolean full = !columns.isEmpty() && DeclaredType.hasAllColumns(change.position(), schema);
    return new KnownSource(
        change.table(),
        new Schema(columns, schema.key()),
        full ? ColumnLayouts.of(sight, schema) : ColumnLayouts.NONE,
        topics,
        sight,
        shapeOnly);
  }

  /** A partial row says nothing of the columns' order, and a document's names may be data. */
  private static boolean isWhole(Change change, Schema schema) {
    return change instanceof Change.Definition
        || (change instanceof Change.Upsert && schema.absent() == Schema.Absent.NOT_IN_SOURCE);
  }
}
