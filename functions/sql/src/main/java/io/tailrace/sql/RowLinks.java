package io.tailrace.sql;

import io.tailrace.engine.CachedTable;
import io.tailrace.engine.TableEdit;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Cells;
import io.tailrace.schema.Key;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableDescription;
import io.tailrace.schema.TableLayout;
import io.tailrace.sql.dialect.ForeignKey;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Says which parent rows an edit needs, and which it provides, by its table's foreign keys. */
final class RowLinks {
  /** A parent row, by the columns that children refer to. */
  record Parent(String table, List<String> columns, Key values) {}

  /** A foreign key with the places of its columns in one of its tables. */
  private record Side(ForeignKey key, int[] places) {}

  private record Sides(TableSql sql, List<Side> asChild, List<Side> asParent) {}

  private final Session session;
  private final Map<CachedTable, Sides> tables = new HashMap<>();

  RowLinks(Session session) {
    this.session = session;
  }

  TableSql sql(CachedTable table) {
    return sides(table).sql();
  }

  /** Whether the table of any of these edits has a foreign key. */
  boolean anyChild(List<TableEdit> edits) {
    return edits.stream().anyMatch(edit -> !sides(edit.table()).asChild().isEmpty());
  }

  /**
   * Whether the table can refuse a row because of other rows. A user's own may have any trigger.
   */
  boolean tiesRows(CachedTable table) {
    Table found = table.table();
    return found.adopted()
        || !sides(table).asChild().isEmpty()
        || !sides(table).asParent().isEmpty()
        || found.indexes().stream().filter(TableDescription.Index::unique).count() > 1;
  }

  List<String> parentTables(CachedTable table) {
    return sides(table).asChild().stream().map(side -> side.key().parent()).toList();
  }

  boolean isReferredTo(CachedTable table, int place) {
    return has(sides(table).asParent(), place);
  }

  boolean refersToOthers(CachedTable table, int place) {
    return has(sides(table).asChild(), place);
  }

  private static boolean has(List<Side> sides, int place) {
    return sides.stream()
        .flatMapToInt(side -> IntStream.of(side.places()))
        .anyMatch(each -> each == place);
  }

  List<Parent> needs(TableEdit edit) {
    return parents(edit, sides(edit.table()).asChild());
  }

  List<Parent> provides(TableEdit edit) {
    return parents(edit, sides(edit.table()).asParent());
  }

  private static List<Parent> parents(TableEdit edit, List<Side> sides) {
    return sides.stream().flatMap(side -> parent(edit, side).stream()).toList();
  }

  private static Optional<Parent> parent(TableEdit edit, Side side) {
    return values(edit.edit().after(), side.places())
        .map(values -> new Parent(side.key().parent(), side.key().parentColumns(), values));
  }

  /** The values at some places of a row, if it has them all and none is null. */
  static Optional<Key> values(@Nullable Object @Nullable [] cells, int[] places) {
    return cells != null
            && IntStream.of(places)
                .allMatch(
                    place -> place >= 0 && cells[place] != null && Cells.isValue(cells[place]))
        ? Optional.of(new Key(TableLayout.pick(cells, places)))
        : Optional.empty();
  }

  /** The parents that these edits need and no table holds. The database compares their values. */
  Set<Parent> notStored(Collection<TableEdit> edits) {
    Map<Parent, String> queries = new LinkedHashMap<>();
    for (TableEdit edit : edits) {
      Sides sides = sides(edit.table());
      for (Side side : sides.asChild()) {
        parent(edit, side)
            .ifPresent(
                parent ->
                    queries.computeIfAbsent(parent, first -> lookUp(sides.sql(), side, parent)));
      }
    }
    Set<Parent> absent = new HashSet<>();
    if (!queries.isEmpty()) {
      List<Parent> parents = List.copyOf(queries.keySet());
      List<@Nullable String> found =
          sql(edits.iterator().next().table()).values(List.copyOf(queries.values()));
      IntStream.range(0, parents.size())
          .filter(i -> found.get(i) == null)
          .forEach(i -> absent.add(parents.get(i)));
    }
    return absent;
  }

  private static String lookUp(TableSql child, Side side, Parent parent) {
    return IntStream.range(0, side.places().length)
        .mapToObj(
            i ->
                child.quote(parent.columns().get(i))
                    + " = "
                    + child.literal(side.places()[i], parent.values().values()[i]))
        .collect(
            Collectors.joining(" AND ", "SELECT 1 FROM " + parent.table() + " WHERE ", " LIMIT 1"));
  }

  private Sides sides(CachedTable table) {
    return tables.computeIfAbsent(
        table,
        first -> {
          TableSql sql = new TableSql(session, table.layout());
          TableRelations relations = new TableRelations(sql);
          return new Sides(
              sql,
              relations.toParents().stream()
                  .map(key -> new Side(key, sql.places(key.columns())))
                  .toList(),
              relations.fromChildren().stream()
                  .map(key -> new Side(key, sql.places(key.parentColumns())))
                  .toList());
        });
  }

  /** The last edit of each key, where it writes a row of a table that has one row for each key. */
  static List<TableEdit> lastRows(List<TableEdit> edits) {
    Map<Map.Entry<CachedTable, Key>, TableEdit> last = new LinkedHashMap<>();
    for (TableEdit each : edits) {
      Mode mode = each.table().table().mode();
      if (each.edit().key() != null && (mode == Mode.MIRROR || mode == Mode.SOFT_DELETE)) {
        last.put(Map.entry(each.table(), each.edit().rowKey()), each);
      }
    }
    return last.values().stream().filter(each -> each.edit().after() != null).toList();
  }

  /** A set of edits that is cheap to ask, since an edit's own hash goes through all its values. */
  static Set<TableEdit> identitySet() {
    return Collections.newSetFromMap(new IdentityHashMap<>());
  }
}
