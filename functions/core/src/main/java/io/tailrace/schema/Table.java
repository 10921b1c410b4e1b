package io.tailrace.schema;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.TableRule.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A destination table. Stored positions refer to sources and columns by their place in these lists,
 * so both only grow.
 *
 * @param id what the table's markers and progress are kept under
 * @param version counts the times that its definition was saved
 * @param adopted whether someone else created it
 * @param owner the source that gets this table without a rule
 * @param key the key's columns by their source names: empty if keyless, null until it is known
 */
public record Table(
    long id,
    long version,
    String name,
    Mode mode,
    boolean adopted,
    @Nullable SourceTable owner,
    List<SourceTable> sources,
    List<TableColumn> columns,
    @Nullable List<String> key,
    List<TableDescription.Index> indexes) {

  /** Whether the catalog has it. */
  public boolean isSaved() {
    return version > 0;
  }

  /** The table as the catalog gives it back once it is saved. */
  public Table saved() {
    return new Table(id, version + 1, name, mode, adopted, owner, sources, columns, key, indexes);
  }

  public boolean exists() {
    return columns.stream().anyMatch(column -> column.stored() != null);
  }

  /** How the database would describe it, or nothing if it does not exist. */
  public Optional<TableDescription> description() {
    List<TableDescription.Column> described = new ArrayList<>();
    for (TableColumn column : columns) {
      TableDescription.Column stored = column.stored();
      if (stored != null) {
        described.add(
            new TableDescription.Column(
                column.name(),
                column.type(),
                stored.sqlType(),
                stored.nullable(),
                stored.selfFilling(),
                stored.computed()));
      }
    }
    return exists() ? Optional.of(new TableDescription(described, indexes)) : Optional.empty();
  }

  /** Whether it has its key and our columns, so that rows can be written. */
  public boolean isReady() {
    return key != null && indexOf(OwnColumn.POSITION) >= 0;
  }

  public boolean isKeyless() {
    return key != null && key.isEmpty();
  }

  /** The place of the existing column with this source name, or -1. */
  public int indexOf(String source) {
    for (int i = 0; i < columns.size(); i++) {
      if (source.equals(columns.get(i).source()) && columns.get(i).stored() != null) {
        return i;
      }
    }
    return -1;
  }

  public int indexOf(OwnColumn column) {
    return indexOf(column.columnName());
  }

  /** The column with this source name, which must exist. */
  public TableColumn column(String source) {
    return columns.get(indexOf(source));
  }

  /** The place of a source among those that write here, or -1. */
  public int indexOf(SourceTable source) {
    for (int i = 0; i < sources.size(); i++) {
      if (sources.get(i).mayBe(source)) {
        return i;
      }
    }
    return -1;
  }

  /** The source names of the columns that identify one stored row. */
  public List<String> rowKey() {
    return rowKey(mode, Objects.requireNonNull(key));
  }

  static List<String> rowKey(Mode mode, List<String> key) {
    List<String> names = new ArrayList<>(key);
    if (key.isEmpty()) {
      names.add(OwnColumn.ROW.columnName());
    } else if (mode == Mode.HISTORY) {
      names.add(OwnColumn.CHANGE.columnName());
    }
    return names;
  }

  public Optional<TableDescription.Index> uniqueIndexOn(List<String> names) {
    return indexes.stream()
        .filter(index -> index.unique() && Set.copyOf(index.columns()).equals(Set.copyOf(names)))
        .findFirst();
  }

  /** Whether it has the unique index that its rows are found by, or needs none yet. */
  public boolean hasRowKeyIndex() {
    if (key == null) {
      return true;
    }
    return rowKey().stream().allMatch(part -> indexOf(part) >= 0)
        && uniqueIndexOn(rowKey().stream().map(part -> column(part).name()).toList()).isPresent();
  }

  /** This table under the name, and for the owner, of one that it has replaced. */
  public Table inPlaceOf(Table replaced) {
    return new Table(
        id, version, replaced.name, mode, adopted, replaced.owner, sources, columns, key, indexes);
  }

  /** This table under another name, for a source that has been renamed. */
  public Table renamed(String newName, SourceTable former, SourceTable present) {
    List<SourceTable> all =
        sources.stream().map(source -> source.mayBe(former) ? present : source).toList();
    return new Table(
        id,
        version,
        newName,
        mode,
        adopted,
        owner == null ? null : present,
        all,
        columns,
        key,
        indexes);
  }

  /** This table with these columns in the places of its own. The key follows its columns. */
  public Table withColumns(List<TableColumn> others) {
    List<String> renamedKey =
        key == null
            ? null
            : key.stream()
                .map(part -> Objects.requireNonNull(others.get(indexOf(part)).source()))
                .toList();
    return shaped(sources, others, renamedKey, indexes);
  }

  List<String> primaryKey() {
    return indexes.stream()
        .filter(TableDescription.Index::primary)
        .findFirst()
        .map(TableDescription.Index::columns)
        .orElse(List.of());
  }

  /** The columns that a source fills, or could, and their key. */
  public Schema sourceSchema() {
    List<Column> data = new ArrayList<>();
    for (TableColumn column : columns) {
      boolean usersOwn = column.source() == null && !adopted;
      if (column.stored() != null && !usersOwn && !column.name().startsWith(OwnColumn.PREFIX)) {
        data.add(
            new Column(Objects.requireNonNullElse(column.source(), column.name()), column.type()));
      }
    }
    List<String> known = key != null ? key : primaryKey().isEmpty() ? null : primaryKey();
    return new Schema(
        data,
        known == null
            ? null
            : known.stream().filter(n -> !n.startsWith(OwnColumn.PREFIX)).toList());
  }

  /** This table from the catalog, corrected by what the database says that it now is. */
  public Table reconciled(TableDescription existing, Capabilities database) {
    List<TableColumn> merged = new ArrayList<>();
    for (TableColumn column : columns) {
      TableDescription.Column stored = existing.column(column.name()).orElse(null);
      merged.add(stored == null ? column.withStored(null) : reconciled(column, stored, database));
    }
    for (TableDescription.Column stored : existing.columns()) {
      if (columns.stream().noneMatch(column -> column.name().equals(stored.name()))) {
        merged.add(
            new TableColumn(
                stored.name(), null, stored.type(), TableColumn.Maker.USER, null, stored));
      }
    }
    return shaped(sources, merged, key, existing.indexes());
  }

  /** Whether widening the column can end in this type. A key's text is bounded by its index. */
  public boolean canWidenTo(TableColumn column, ColumnType type, Capabilities database) {
    ColumnType joined = Widening.join(column.type(), type);
    return joined.equals(type)
        || (key != null
            && rowKey().contains(column.source())
            && database.keyType(joined, rowKey().size()).equals(type));
  }

  private TableColumn reconciled(
      TableColumn column, TableDescription.Column stored, Capabilities database) {
    ColumnType actual = stored.type();
    if (database.reportedType(column.type()).equals(actual)) {
      return column.withStored(stored);
    }
    // A wider type may be our own doing: MySQL commits DDL before the catalog can follow.
    return canWidenTo(column, actual, database)
        ? column.withType(actual).withStored(stored)
        : new TableColumn(
            column.name(), column.source(), actual, TableColumn.Maker.USER, null, stored);
  }

  Table shaped(
      List<SourceTable> itsSources,
      List<TableColumn> itsColumns,
      @Nullable List<String> itsKey,
      List<TableDescription.Index> itsIndexes) {
    return new Table(
        id, version, name, mode, adopted, owner, itsSources, itsColumns, itsKey, itsIndexes);
  }

  Table copiedTo(String copy, List<TableDescription.Index> itsIndexes) {
    return new Table(id, version, copy, mode, adopted, owner, sources, columns, key, itsIndexes);
  }
}
