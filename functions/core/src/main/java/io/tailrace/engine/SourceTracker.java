package io.tailrace.engine;

import io.tailrace.cache.BoundedCache;
import io.tailrace.model.Change;
import io.tailrace.model.Column;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Picks out the changes that say something new about their source, which nearly none does. */
final class SourceTracker {

  private record Sight(SourceTable table, Schema schema, String topic) {}

  private final BoundedCache<Sight, Sight> seen = new BoundedCache<>();
  private final Duration trustedFor;
  private @Nullable Sight last;
  private long trustedUntil;

  SourceTracker(Duration trustedFor) {
    this.trustedFor = trustedFor;
  }

  /** Someone may have emptied our tables, as they may have altered theirs. */
  void forgetIfOld() {
    long now = System.currentTimeMillis();
    if (now >= trustedUntil) {
      forget();
      trustedUntil = now + trustedFor.toMillis();
    }
  }

  /** Call this whenever what it has passed on may not have been stored. */
  void forget() {
    seen.clear();
    last = null;
  }

  /** What the change shows of its source, or null if that was passed on before. */
  @Nullable KnownSource news(Change change) {
    Schema schema = schemaOf(change);
    if (schema == null) {
      return null;
    }
    Sight sight = new Sight(change.table(), schema, change.origin().topic());
    if (sight.equals(last)) {
      return null;
    }
    last = sight;
    if (seen.find(sight) != null) {
      return null;
    }
    seen.keep(sight, sight, schema.weight());
    // A partial row says nothing of the columns' order, and a document's names may be data.
    boolean whole =
        change instanceof Change.Definition
            || (change instanceof Change.Upsert && schema.absent() == Schema.Absent.NOT_IN_SOURCE);
    List<Column> columns =
        whole
            ? schema.columns().stream().map(c -> new Column(c.name(), c.type())).toList()
            : List.of();
    return new KnownSource(
        change.table(),
        new Schema(columns, schema.key()),
        sight.topic().isEmpty() ? Set.of() : Set.of(sight.topic()));
  }

  private static @Nullable Schema schemaOf(Change change) {
    if (change instanceof Change.Upsert upsert) {
      return upsert.row().schema();
    } else if (change instanceof Change.Delete delete) {
      return delete.before().schema();
    }
    return change instanceof Change.Definition definition ? definition.schema() : null;
  }
}
