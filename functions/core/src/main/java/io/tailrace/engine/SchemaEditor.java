package io.tailrace.engine;

import io.tailrace.merge.TableStore;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.Table;
import io.tailrace.storage.TableState;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Changes tables in the ways that a source's DDL asks for, while no other writer can. Each method
 * that changes a table also saves its definition, and returns the statements that it ran.
 */
public interface SchemaEditor {
  List<String> evolve(SchemaPlan plan);

  /**
   * Renames columns, in an order in which each new name is free.
   *
   * @param after the table as it then is
   */
  List<String> renameColumns(Table after, Map<String, String> names);

  List<String> dropColumn(Table after, String column);

  List<String> renameTable(Table before, Table after);

  List<String> dropTable(Table table);

  /** Adds a line to the table's list of schema changes. */
  void note(Table table, String text);

  /**
   * Changes a table's state, so that every writer that has begun with the table must start again.
   */
  void amend(Table table, Consumer<TableState> change);

  TableStore rows(Table table);

  /** Gives a table those of another's markers that it has none of its own for. */
  void copyMarkers(Table from, Table to);

  void checkpoint(String name, String value);
}
