package io.tailrace.engine;

import io.tailrace.model.Change;
import io.tailrace.model.Origin;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection;
import io.tailrace.model.SourceTable;
import org.jspecify.annotations.Nullable;

/**
 * A record on its way to {@code tailrace_rejected}.
 *
 * @param table the name that it is counted under in a report
 * @param change what it was decoded to, if it could be
 */
public record DeadLetter(
    String origin,
    RawRecord kept,
    @Nullable SourceTable source,
    String table,
    Rejection rejection,
    @Nullable Change change) {
  static DeadLetter of(Origin origin, @Nullable SourceTable source, Rejection rejection) {
    String table = source == null ? Report.NO_TABLE : source.name();
    return new DeadLetter(origin.describe(), origin.keep(), source, table, rejection, null);
  }

  public static DeadLetter of(Change change, @Nullable String table, Refusal refusal) {
    Origin origin = change.origin();
    return new DeadLetter(
        origin.describe(),
        origin.keep(),
        change.table(),
        table == null ? change.table().name() : table,
        refusal.of(change),
        change);
  }
}
