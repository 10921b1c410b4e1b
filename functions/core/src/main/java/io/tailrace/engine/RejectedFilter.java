package io.tailrace.engine;

import io.tailrace.model.Rejection.Reason;
import org.jspecify.annotations.Nullable;

/**
 * Chooses set-aside records. A null part matches all.
 *
 * @param table a source table, with or without its schema
 * @param id an id, or the start of one
 */
public record RejectedFilter(@Nullable String table, @Nullable Reason reason, @Nullable String id) {
  public static final RejectedFilter ALL = new RejectedFilter(null, null, null);
}
