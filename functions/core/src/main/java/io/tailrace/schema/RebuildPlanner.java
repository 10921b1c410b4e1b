package io.tailrace.schema;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Schema;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.TableColumn.Maker;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compares a table's types and key with its source's. It touches no database. */
public final class RebuildPlanner {

  private final Table table;
  private final Schema source;
  private final Capabilities database;
  private final Naming naming;
  private final List<String> oldKey;
  private final List<String> key;
  private final List<TableColumn> columns;
  private final List<Rebuild.Retyped> retyped = new ArrayList<>();
  private final List<Rebuild.Seeded> seeded = new ArrayList<>();

  private RebuildPlanner(Table table, Schema source, Capabilities database, Naming naming) {
    this.table = table;
    this.source = source;
    this.database = database;
    this.naming = naming;
    columns = new ArrayList<>(table.columns());
    oldKey = Objects.requireNonNull(table.key());
    List<String> wanted = Objects.requireNonNullElse(source.key(), oldKey);
    key = Set.copyOf(wanted).equals(Set.copyOf(oldKey)) ? oldKey : wanted;
  }

  /**
   * Plans for a table that has been written. A type that a user chose stays.
   *
   * @param source its columns as the rules leave them, and its key, or null to leave that alone
   */
  public static Rebuild plan(Table table, Schema source, Capabilities database, Naming naming) {
    return new RebuildPlanner(table, source, database, naming).plan();
  }

  /** Whether both hold the same sort of value, whatever their sizes. */
  private static boolean areAlike(ColumnType one, ColumnType other) {
    if (one.kind() == Kind.ARRAY && other.kind() == Kind.ARRAY) {
      return areAlike(one.items(), other.items());
    } else if (one.kind() == Kind.DECIMAL && other.kind() == Kind.DECIMAL) {
      return one.precision() == 0 || other.precision() == 0 || one.scale() == other.scale();
    }
    return family(one) == family(other);
  }

  private static Kind family(ColumnType type) {
    return switch (type.kind()) {
      case INT16, INT32 -> Kind.INT64;
      case FLOAT32 -> Kind.FLOAT64;
      default -> type.kind();
    };
  }

  private Rebuild plan() {
    boolean gainedKey = !key.isEmpty() && table.indexOf(OwnColumn.ROW) >= 0 && !table.adopted();
    boolean rekeyed = !key.equals(oldKey) || gainedKey;
    for (Column wanted : source.columns()) {
      int place = table.indexOf(wanted.name());
      if (place >= 0) {
        retype(place, wanted, rekeyed && key.contains(wanted.name()));
      } else if (rekeyed && key.contains(wanted.name())) {
        add(wanted.name(), wanted.name(), fit(wanted.name(), wanted.type(), -1));
      }
    }
    if (rekeyed) {
      seedRenamedKey();
      meetOwnColumns();
    }
    Table after = table.shaped(table.sources(), columns, key, table.indexes());
    return new Rebuild(table, after, retyped, seeded, rekeyed);
  }

  private void retype(int place, Column wanted, boolean joinsKey) {
    TableColumn column = columns.get(place);
    if (!column.isData() || column.maker() == Maker.USER || table.adopted()) {
      return;
    }
    ColumnType type = fit(wanted.name(), wanted.type(), place);
    // MySQL reports its boolean as a number.
    boolean alike =
        areAlike(database.reportedType(type), database.reportedType(column.type()))
            && (type.kind() == Kind.BOOLEAN) == (column.type().kind() == Kind.BOOLEAN)
            && !hasOtherItems(type, column.type());
    boolean keyFits = !joinsKey || fit(wanted.name(), column.type(), place).equals(column.type());
    if ((alike || column.type().kind() == Kind.UNKNOWN) && keyFits) {
      return;
    }
    TableColumn changed = planned(column.name(), column.source(), type, Maker.TAILRACE);
    columns.set(place, changed);
    TableColumn kept =
        table.mode() == Mode.MIRROR
            ? null
            : add(column.name() + "_before_" + table.version(), null, column.type());
    retyped.add(new Rebuild.Retyped(column, changed, kept));
  }

  /** An array that is stored as JSON reports no type for its items, but spells them by it. */
  private boolean hasOtherItems(ColumnType type, ColumnType stored) {
    return type.kind() == Kind.ARRAY
        && stored.kind() == Kind.ARRAY
        && database.reportedType(type).kind() != Kind.ARRAY
        && !areAlike(type, stored);
  }

  private ColumnType fit(String name, ColumnType wanted, int place) {
    ColumnType type = Widening.forNewColumn(wanted);
    return key.contains(name)
        ? database.keyType(type, Table.rowKey(table.mode(), key).size())
        : database.columnType(type, TableColumn.typesExcept(place, columns));
  }

  /**
   * A key column that seems renamed starts with the old one's values, so that the rows can stay. If
   * it was no rename, the repair replaces them.
   */
  private void seedRenamedKey() {
    for (int i = 0; key.size() == oldKey.size() && i < key.size(); i++) {
      int from = table.indexOf(oldKey.get(i));
      if (from >= 0 && source.indexOf(oldKey.get(i)) < 0 && !oldKey.contains(key.get(i))) {
        TableColumn column = columns.get(placeOf(key.get(i)));
        if (areAlike(column.type(), columns.get(from).type())) {
          seeded.add(new Rebuild.Seeded(column, columns.get(from)));
        }
      }
    }
  }

  private void meetOwnColumns() {
    for (OwnColumn own : List.of(OwnColumn.ROW, OwnColumn.HASH)) {
      int place = table.indexOf(own);
      if (place < 0 && key.isEmpty()) {
        add(own.columnName(), own.columnName(), own.column().type());
      } else if (place >= 0 && !key.isEmpty()) {
        columns.set(place, columns.get(place).withStored(null));
      }
    }
  }

  private TableColumn add(String name, @Nullable String from, ColumnType type) {
    int place = from == null ? -1 : placeOf(from);
    String legal =
        place >= 0
            ? columns.get(place).name()
            : naming.legal(
                name, taken -> columns.stream().anyMatch(c -> naming.sameColumn(c.name(), taken)));
    TableColumn column = planned(legal, from, type, from == null ? Maker.USER : Maker.TAILRACE);
    if (place >= 0) {
      columns.set(place, column);
    } else {
      columns.add(column);
    }
    return column;
  }

  private int placeOf(String name) {
    return columns.stream().map(TableColumn::source).toList().lastIndexOf(name);
  }

  private static TableColumn planned(
      String name, @Nullable String from, ColumnType type, Maker maker) {
    return new TableColumn(
        name, from, type, maker, null, TableDescription.Column.planned(name, type));
  }
}
