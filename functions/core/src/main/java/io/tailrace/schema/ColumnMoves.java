package io.tailrace.schema;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnChange;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Digest;
import io.tailrace.model.Schema;
import io.tailrace.model.TableChange;
import io.tailrace.rules.Reshaper;
import io.tailrace.rules.Target;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What one ALTER at the source does to a table's columns, by the names that the rules give them.
 *
 * @param renames from former name to new. They all happen at once.
 * @param added each with what the old rows got as its fill
 * @param id of the statement
 */
public record ColumnMoves(
    Map<String, String> renames,
    List<Column> added,
    Set<String> dropped,
    Set<String> retyped,
    long id) {
  public static ColumnMoves of(TableChange step, Target target) {
    ColumnMoves moves =
        new ColumnMoves(
            new LinkedHashMap<>(), new ArrayList<>(), new HashSet<>(), new HashSet<>(), step.id());
    for (ColumnChange column :
        step.kind() == TableChange.Kind.ALTERED ? step.columns() : List.<ColumnChange>of()) {
      String name = published(column.name(), target);
      if (column instanceof ColumnChange.Added added) {
        target.publish(added.column()).ifPresent(moves.added::add);
      } else if (column instanceof ColumnChange.Altered altered) {
        moves.retyped.add(name);
        moves.renames.put(published(altered.former(), target), name);
      } else {
        moves.dropped.add(name);
      }
    }
    moves.renames.entrySet().removeIf(rename -> rename.getKey().equals(rename.getValue()));
    return moves;
  }

  private static String published(String column, Target target) {
    return target.publish(new Column(column, ColumnType.UNKNOWN)).map(Column::name).orElse(column);
  }

  /** The names that a column takes in this statement. */
  public Set<String> taken() {
    Set<String> taken = new LinkedHashSet<>(renames.values());
    added.forEach(column -> taken.add(column.name()));
    return taken;
  }

  /** Every name that it has to do with. */
  public Set<String> names() {
    Set<String> names = taken();
    Stream.of(renames.keySet(), dropped, retyped).forEach(names::addAll);
    return names;
  }

  /**
   * The name afterwards of a column from before. One that was dropped keeps its values, so it makes
   * way when another takes its name.
   */
  public String after(String column) {
    String renamed = renames.get(column);
    if (renamed != null) {
      return renamed;
    }
    return taken().contains(column) ? column + "_dropped_" + new Digest().add(id).hex(2) : column;
  }

  /** How a row from before the statement reads after it. */
  Reshaper.Reshape reshape(Schema schema) {
    List<Column> columns = new ArrayList<>();
    List<Reshaper.Cell> cells = new ArrayList<>();
    for (Column column : schema.columns()) {
      cells.add(Reshaper.Cell.at(columns.size()));
      columns.add(new Column(after(column.name()), column.type()));
    }
    for (Column column : added) {
      cells.add(row -> column.fill());
      columns.add(new Column(column.name(), column.type()));
    }
    List<String> key = schema.key();
    return new Reshaper.Reshape(
        new Schema(
            columns, key == null ? null : key.stream().map(this::after).toList(), schema.absent()),
        cells);
  }
}
