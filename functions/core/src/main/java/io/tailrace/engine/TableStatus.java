package io.tailrace.engine;

import io.tailrace.storage.Health;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far one destination table has come.
 *
 * @param position the furthest place in the source's log or stream, for people to read
 * @param sourceTime the source's time of the newest change; its gap to {@code appliedAt} is the lag
 * @param schemaChanges oldest first
 * @param reasons why it needs repair, or none
 */
public record TableStatus(
    String table,
    List<String> sources,
    String position,
    @Nullable Instant sourceTime,
    @Nullable Instant appliedAt,
    List<SchemaChange> schemaChanges,
    long rejected,
    List<Health.Reason> reasons) {

  /** A statement that was run, or a note that starts with {@code --}. */
  public record SchemaChange(Instant time, String statement) {}
}
