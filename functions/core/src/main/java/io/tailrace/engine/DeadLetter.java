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
    @Nullable Change change,
    Retry retry) {

  /** When a record is tried again without `tailrace replay`. */
  public enum Retry {
    NEVER,
    /** Nothing but the row itself, or a change to its table, can make a difference. */
    AFTER_PAUSE,
    /** A table refused it, and may take it once other rows have changed. Each try is costly. */
    WITH_BACKOFF,
    /** It lacks a parent row, which is cheap to look for. */
    AT_ONCE
  }

  /** This record, to be tried again. One that is due to be already stays as it is. */
  public DeadLetter retried(Retry when) {
    String message = rejection.message() + " It is tried again as other records arrive.";
    return retry != Retry.NEVER
        ? this
        : new DeadLetter(
            origin, kept, source, table, new Rejection(rejection.reason(), message), change, when);
  }

  static DeadLetter of(Origin origin, @Nullable SourceTable source, Rejection rejection) {
    String table = source == null ? Report.NO_TABLE : source.name();
    return new DeadLetter(
        origin.describe(), origin.keep(), source, table, rejection, null, Retry.NEVER);
  }

  public static DeadLetter of(Change change, @Nullable String table, Refusal refusal) {
    Origin origin = change.origin();
    return new DeadLetter(
        origin.describe(),
        origin.keep(),
        change.table(),
        table == null ? change.table().name() : table,
        refusal.of(change),
        change,
        Retry.NEVER);
  }
}
