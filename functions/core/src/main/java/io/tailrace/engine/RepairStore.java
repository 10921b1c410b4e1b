package io.tailrace.engine;

import io.tailrace.schema.Rebuild;
import io.tailrace.schema.Table;
import io.tailrace.storage.TableState;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** What only a repair does to a destination. */
public interface RepairStore {

  /**
   * Changes a table's types and key in place, and commits. The plan is asked for once no other
   * writer can change tables.
   */
  void rebuild(Supplier<Rebuild> plan);

  /**
   * Changes a table's state under its lock, and commits. Every writer then reads the table anew.
   */
  void amend(String table, BiConsumer<Table, TableState> change);

  void removeMarkers(Table table);

  /** Saves a checkpoint, unless that would mean creating or migrating Tailrace's own tables. */
  void checkpoint(String name, String value);
}
