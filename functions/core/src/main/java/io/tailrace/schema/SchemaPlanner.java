package io.tailrace.schema;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Conversion;
import io.tailrace.model.Digest;
import io.tailrace.model.Gap;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.model.ValueText;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.TableColumn.Maker;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Works out how a table must grow to meet some requirements. It touches no database. */
public final class SchemaPlanner {
  private final Table table;
  private final Capabilities database;
  private final Naming naming;
  private final List<TableColumn> columns;
  private final List<SourceTable> sources;
  private final List<Gap> gaps = new ArrayList<>();
  private @Nullable List<String> key;

  private SchemaPlanner(Table table, Capabilities database, Naming naming) {
    this.table = table;
    this.database = database;
    this.naming = naming;
    columns = new ArrayList<>(table.columns());
    sources = new ArrayList<>(table.sources());
    key = table.key();
  }

  /**
   * Plans for all the requirements at once.
   *
   * @throws Refusal if the table can never meet one of them
   */
  public static SchemaPlan plan(
      Table table,
      Collection<SchemaRequirement> requirements,
      Capabilities database,
      Naming naming) {
    SchemaPlanner planner = new SchemaPlanner(table, database, naming);
    requirements.forEach(planner::meet);
    return planner.finish();
  }

  private void meet(SchemaRequirement requirement) {
    if (requirement instanceof SchemaRequirement.Source source) {
      if (sources.stream().noneMatch(source.source()::mayBe)) {
        sources.add(source.source());
      }
    } else if (requirement instanceof SchemaRequirement.Rows rows) {
      meetSchema(rows.schema(), name -> true);
    } else if (requirement instanceof SchemaRequirement.Names names) {
      meetSchema(names.schema(), name -> table.indexOf(name) < 0);
    } else if (requirement instanceof SchemaRequirement.Keys keys) {
      meetSchema(
          keys.schema(),
          name -> !table.isReady() || rowKey().contains(name) || knownKey().isEmpty());
    } else if (requirement instanceof SchemaRequirement.Room room) {
      int place = find(c -> c.name().equals(room.column()) && c.isData());
      if (place >= 0) {
        widen(place, room.type());
      }
    } else if (requirement instanceof SchemaRequirement.Nulls nulls) {
      columns.replaceAll(
          c ->
              c.name().equals(nulls.column()) && c.stored() != null
                  ? c.withStored(c.stored().relaxed())
                  : c);
    }
  }

  private void meetSchema(Schema schema, Predicate<String> isNeeded) {
    meetKey(schema);
    schema.columns().stream().filter(c -> isNeeded.test(c.name())).forEach(this::meetColumn);
    ownColumns().forEach(own -> meetColumn(own.column()));
  }

  private void meetKey(Schema schema) {
    List<String> given = Objects.requireNonNullElse(schema.key(), List.of());
    if (key == null) {
      key = given.isEmpty() ? keyOfAdoptedTable(schema) : given;
      if (key.isEmpty() && (table.mode() == Mode.HISTORY || table.mode() == Mode.SOFT_DELETE)) {
        throw new Refusal(
            Reason.NEEDS_RULE,
            "history and soft delete need a key, and the record has none. Give the table a `key` in"
                + " the rules, then run `tailrace replay`.");
      }
    }
    if (key.isEmpty()
        && !given.isEmpty()
        && table.mode() == Mode.MIRROR
        && given.stream().allMatch(name -> table.indexOf(name) >= 0)) {
      key = given;
      gainKey(given);
    }
    boolean otherKey = !given.isEmpty() && !(given.size() == key.size() && key.containsAll(given));
    if (otherKey && table.mode() != Mode.CHANGE_LOG) {
      throw new Refusal(
          Reason.BAD_KEY,
          ("its key is %s, but the key of %s is %s. Give the source a new `destination` in the"
                  + " rules, take a new snapshot, and run `tailrace replay`.")
              .formatted(given, table.name(), key));
    }
    List<String> lacking = key.stream().filter(name -> schema.indexOf(name) < 0).toList();
    if (!lacking.isEmpty()) {
      throw new Refusal(
          Reason.BAD_KEY,
          "it lacks the key columns %s. Check `key` in the rules, then run `tailrace replay`."
              .formatted(lacking));
    }
  }

  /**
   * A keyless table takes the key that its source turns out to have. The database refuses the index
   * if the rows are not unique in it.
   */
  private void gainKey(List<String> given) {
    for (String name : given) {
      int place = table.indexOf(name);
      columns.set(place, columns.get(place).withType(fit(columns.get(place).type(), name, place)));
    }
    gaps.add(
        new Gap(
            Gap.Kind.SCHEMA_CHANGE,
            "key",
            "The table had no key and has taken the key %s, by which its earlier deletes are not remembered."
                .formatted(given)));
  }

  private List<String> keyOfAdoptedTable(Schema schema) {
    List<String> primary = table.primaryKey();
    List<String> names =
        schema.names().stream()
            .filter(name -> primary.stream().anyMatch(name::equalsIgnoreCase))
            .toList();
    if (!primary.isEmpty() && names.size() == primary.size()) {
      return names;
    } else if (schema.key() == null) {
      throw new Refusal(
          Reason.NEEDS_RULE,
          "its format names no key. Give the table a rule with `key: [column]`, or `key: []` if it"
              + " has none, then run `tailrace replay`.");
    }
    return List.of();
  }

  private List<String> knownKey() {
    return Objects.requireNonNull(key);
  }

  private List<String> rowKey() {
    return Table.rowKey(table.mode(), knownKey());
  }

  private List<OwnColumn> ownColumns() {
    List<OwnColumn> own =
        new ArrayList<>(
            switch (table.mode()) {
              case MIRROR, CHANGE_LOG -> List.of();
              case SOFT_DELETE -> List.of(OwnColumn.DELETED);
              case HISTORY ->
                  List.of(
                      OwnColumn.OPERATION,
                      OwnColumn.VALID_FROM,
                      OwnColumn.VALID_TO,
                      OwnColumn.CHANGE);
            });
    if (knownKey().isEmpty()) {
      own.addAll(List.of(OwnColumn.ROW, OwnColumn.HASH));
    }
    own.add(OwnColumn.POSITION);
    return own;
  }

  private void meetColumn(Column wanted) {
    int place = find(column -> wanted.name().equals(column.source()));
    place = place >= 0 ? place : bindExisting(wanted);
    if (place < 0) {
      checkRoomFor(wanted);
      String name =
          naming.legal(wanted.name(), taken -> find(c -> naming.sameColumn(c.name(), taken)) >= 0);
      columns.add(newColumn(name, wanted));
      return;
    }
    TableColumn column = columns.get(place);
    if (column.stored() == null) {
      columns.set(place, newColumn(column.name(), wanted));
    } else if (column.maker() == Maker.TAILRACE && !holdsWhileExact(column.type(), wanted.type())) {
      widen(place, wanted.type());
    }
  }

  private void checkRoomFor(Column wanted) {
    int most = database.mostColumns();
    if (columns.size() >= most
        && !wanted.name().startsWith(OwnColumn.PREFIX)
        && columns.stream().filter(column -> column.stored() != null).count() >= most) {
      throw new Refusal(
          Reason.REFUSED,
          ("%s has reached the limit of %d columns, and the record needs another. Choose its columns"
                  + " with `include_columns`, then run `tailrace replay`.")
              .formatted(table.name(), most));
    }
  }

  /** JSON writes 2.0 as 2, which is no reason to give up a floating-point column. */
  private static boolean holdsWhileExact(ColumnType column, ColumnType wanted) {
    return Widening.isFloat(column) && Widening.isNumber(wanted) && !Widening.isFloat(wanted);
  }

  /** Finds a column that someone else made, or that we made just before a crash. */
  private int bindExisting(Column wanted) {
    String name = naming.legal(wanted.name(), taken -> false);
    int place = findUnbound(name::equals);
    place = place >= 0 ? place : findUnbound(naming.legal(wanted.name(), taken -> true)::equals);
    place = place >= 0 ? place : findUnbound(name::equalsIgnoreCase);
    if (place >= 0) {
      TableColumn found = columns.get(place);
      ColumnType ours = fit(Widening.forNewColumn(wanted.type()), wanted.name(), place);
      boolean asWeWouldMakeIt = database.reportedType(ours).equals(found.type());
      boolean trusted = asWeWouldMakeIt && ours.kind() != ColumnType.Kind.UNKNOWN;
      columns.set(
          place,
          new TableColumn(
              found.name(),
              wanted.name(),
              trusted ? ours : found.type(),
              trusted && !table.adopted() ? Maker.TAILRACE : Maker.USER,
              null,
              found.stored()));
    }
    return place;
  }

  private int findUnbound(Predicate<String> name) {
    return find(c -> c.source() == null && c.stored() != null && name.test(c.name()));
  }

  private TableColumn newColumn(String name, Column wanted) {
    ColumnType type = fit(Widening.forNewColumn(wanted.type()), wanted.name(), -1);
    Object fill = rowKey().contains(wanted.name()) ? null : wanted.fill();
    return new TableColumn(
        name,
        wanted.name(),
        type,
        Maker.TAILRACE,
        fill != null && ValueCoercion.holds(fill, wanted.type(), type, database)
            ? ValueText.of(Conversion.convert(fill, wanted.type(), type), type)
            : null,
        TableDescription.Column.planned(name, type));
  }

  private void widen(int place, ColumnType wanted) {
    TableColumn column = columns.get(place);
    ColumnType joined = Widening.join(column.type(), wanted);
    if (!joined.equals(column.type())) {
      ColumnType type =
          fit(
              database.widenedType(column.type(), joined),
              Objects.requireNonNull(column.source()),
              place);
      // The bound on a key can leave less room than the column already has.
      if (type.kind() != column.type().kind() || Widening.join(column.type(), type).equals(type)) {
        columns.set(place, column.withType(type));
      }
    }
  }

  private ColumnType fit(ColumnType type, String source, int place) {
    if (rowKey().contains(source)) {
      return database.keyType(type, rowKey().size());
    }
    return source.startsWith(OwnColumn.PREFIX)
        ? type
        : database.columnType(type, TableColumn.typesExcept(place, columns));
  }

  private int find(Predicate<TableColumn> test) {
    for (int i = 0; i < columns.size(); i++) {
      if (test.test(columns.get(i))) {
        return i;
      }
    }
    return -1;
  }

  private SchemaPlan finish() {
    List<TableColumn> added = new ArrayList<>();
    List<SchemaPlan.Widened> widened = new ArrayList<>();
    List<TableColumn> relaxed = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      TableColumn now = columns.get(i);
      TableColumn was = i < table.columns().size() ? table.columns().get(i) : null;
      if (was == null || was.stored() == null) {
        if (now.stored() != null) {
          added.add(now);
        }
        continue;
      }
      boolean onlyNamed =
          was.source() == null && database.reportedType(now.type()).equals(was.type());
      if (!was.type().equals(now.type()) && !onlyNamed) {
        widened.add(new SchemaPlan.Widened(was, now));
        doubtDigits(was, now);
      }
      if (now.acceptsNull() && !was.acceptsNull()) {
        relaxed.add(now);
      }
    }
    List<TableDescription.Index> addedIndexes = missingIndexes();
    List<TableDescription.Index> indexes = new ArrayList<>(table.indexes());
    indexes.addAll(addedIndexes);
    Table after = table.shaped(sources, columns, key, indexes);
    return new SchemaPlan(table, after, added, widened, relaxed, addedIndexes, gaps);
  }

  /** Zeros after a decimal's last digit matter only in a key, which is then no longer found. */
  private void doubtDigits(TableColumn was, TableColumn now) {
    if (database.changesDigits(was, now.type())
        && (Widening.isFloat(was.type()) || rowKey().contains(now.source()))) {
      gaps.add(
          new Gap(
              Gap.Kind.SCHEMA_CHANGE,
              "digits " + now.name(),
              "The column %s was widened to %s, which may have changed its stored digits."
                  .formatted(now.name(), now.type())));
    }
  }

  private List<TableDescription.Index> missingIndexes() {
    List<TableDescription.Index> missing = new ArrayList<>();
    if (key == null || find(c -> c.stored() != null && rowKey().contains(c.source())) < 0) {
      return missing;
    }
    List<String> names =
        rowKey().stream().map(n -> columns.get(find(c -> n.equals(c.source()))).name()).toList();
    if (table.uniqueIndexOn(names).isEmpty()) {
      missing.add(new TableDescription.Index(indexName("key"), names, true, !table.exists()));
    }
    List<String> hash = List.of(OwnColumn.HASH.columnName());
    if (key.isEmpty() && table.indexes().stream().noneMatch(i -> i.columns().equals(hash))) {
      missing.add(new TableDescription.Index(indexName("hash"), hash, false, false));
    }
    return missing;
  }

  private String indexName(String purpose) {
    return "tailrace_%s_%s".formatted(purpose, new Digest().add(table.id()).hex(8));
  }
}
