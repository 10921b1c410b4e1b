package io.tailrace.source.verify;

import io.tailrace.engine.Engine;
import io.tailrace.engine.RepairLog;
import io.tailrace.engine.Repairs;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Router;
import io.tailrace.source.Database;
import io.tailrace.source.ServerProbe;
import java.util.List;

/** The source and the copy of one run, and the ways to them. */
record Sides(
    Database source,
    ServerProbe probe,
    Database copy,
    Engine engine,
    Repairs repairs,
    Router router,
    Pace pace) {

  static Sides of(Database source, Database copy, Engine engine, Pace pace) {
    Repairs repairs = engine.repairs();
    return new Sides(
        source, source.flavor().probe(source), copy, engine, repairs, repairs.router(), pace);
  }

  RepairLog log() {
    return repairs.log();
  }

  /** Whether a table is proved gone. That is known only in a schema that this run reads. */
  boolean isGone(SourceTable table, List<SourceTable> read) {
    return read.stream()
            .anyMatch(
                other ->
                    other.mayBe(
                        new SourceTable(
                            table.server(), table.database(), table.schema(), other.name())))
        && source.lacks(table);
  }
}
