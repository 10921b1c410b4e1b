package io.tailrace.decode.read;

import io.tailrace.cache.BoundedCache;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.Schema.Absent;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import io.tailrace.rules.TableRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Hands out one object for each table and each shape of row, as later steps cache by them. */
public final class SchemaInterner {
  private static final int SHAPES_PER_TABLE = 16;

  private record Known(SourceTable table, TableRule rule, List<Schema> newestFirst) {}

  private final Rules rules;
  private final BoundedCache<SourceTable, Known> known = new BoundedCache<>();
  private final BoundedCache<Schema, Schema> allShapes = new BoundedCache<>();
  private @Nullable Known last;

  public SchemaInterner(Rules rules) {
    this.rules = rules;
  }

  public SourceTable named(String server, String database, String schema, String name) {
    return known(new SourceTable(server, database, schema, name)).table();
  }

  public TableRule rule(SourceTable table) {
    return known(table).rule();
  }

  public Row row(SourceTable table, RowDraft draft, @Nullable List<String> key, Absent absent) {
    Known entry = known(table);
    List<Schema> shapes = entry.newestFirst();
    for (Schema shape : shapes) {
      if (shape.absent() == absent && draft.fits(shape) && Objects.equals(shape.key(), key)) {
        return draft.toRow(shape);
      }
    }
    Schema shape = new Schema(draft.columns(shapes), key, absent);
    // Records that leave out different fields have far more shapes than are worth searching.
    Schema earlier = allShapes.find(shape);
    if (earlier != null && shapes.size() == SHAPES_PER_TABLE) {
      shapes.set(SHAPES_PER_TABLE - 1, earlier);
      return draft.toRow(earlier);
    }
    if (shapes.size() == SHAPES_PER_TABLE) {
      shapes.remove(SHAPES_PER_TABLE - 1);
    }
    shapes.add(0, shape);
    known.keep(table, entry, shape.weight());
    allShapes.keep(shape, shape, shape.weight());
    return draft.toRow(shape);
  }

  /** The length of a table's whole name, for a {@link BoundedCache}. */
  public static long weight(SourceTable table) {
    return (long) table.server().length() + table.database().length() + table.toString().length();
  }

  private Known known(SourceTable table) {
    Known entry = last != null && last.table().equals(table) ? last : known.find(table);
    if (entry == null) {
      entry = new Known(table, rules.forTable(table), new ArrayList<>());
      known.keep(table, entry, weight(table));
    }
    last = entry;
    return entry;
  }
}
