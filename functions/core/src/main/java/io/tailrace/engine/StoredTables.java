package io.tailrace.engine;

import io.tailrace.merge.Merger;
import io.tailrace.schema.Table;
import java.util.Optional;
import java.util.function.Consumer;

/** Opens tables by their names, for work that no record has routed to them. */
record StoredTables(Destination destination) {
  /** The table as it is now, unless it has been dropped or has no rows of ours yet. */
  Optional<CachedTable> open(String name) {
    Catalog catalog = destination.catalog();
    return catalog
        .definition(name)
        .flatMap(
            saved ->
                catalog
                    .describe(name)
                    .map(found -> saved.reconciled(found, catalog.capabilities())))
        .filter(Table::isReady)
        .flatMap(table -> catalog.state(table).map(state -> new CachedTable(table, state)));
  }

  /** Commits work that is done under the table lock. */
  void change(CachedTable table, Consumer<Merger> work) {
    Transaction transaction = destination.transaction();
    transaction.lock(table);
    transaction.withTable(table, work);
    transaction.commit(BatchNotes.NONE);
  }
}
