package io.tailrace.source.capture;

import io.tailrace.model.SourceTable;
import io.tailrace.source.Database;
import io.tailrace.source.Filter;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The changes that capture's triggers have recorded, and that no run has applied yet. */
public final class Backlog {
  private Backlog() {}

  /** Tells from now on whether any change that these tables have had so far is still waiting. */
  public static BooleanSupplier soFar(Database source, List<SourceTable> tables) {
    OwnTables own = new OwnTables(source, "");
    if (source.currentSchema().isEmpty() || own.captured().isEmpty()) {
      return () -> false;
    }
    Filter filter = OwnTables.changesOf(tables).and(Filter.of("id <= ?", own.lastId()));
    return () -> own.hasChanges(filter);
  }
}
