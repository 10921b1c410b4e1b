package io.tailrace.schema;

import io.tailrace.model.ColumnType;
import io.tailrace.model.Conversion;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A column of a destination table.
 *
 * @param source the name that rows use for it, or null while no row has
 * @param fill the text of the constant that rows from before the column read
 * @param stored how the database describes it, or null if it does not exist
 */
public record TableColumn(
    String name,
    @Nullable String source,
    ColumnType type,
    Maker maker,
    @Nullable String fill,
    TableDescription.@Nullable Column stored) {

  /** Who chose the column's type. One that a user chose changes only when a value needs it. */
  public enum Maker {
    TAILRACE,
    USER
  }

  /** Whether it holds a source's values, which are then ours to write. */
  public boolean isData() {
    return source != null && !name.startsWith(OwnColumn.PREFIX) && stored != null && !isComputed();
  }

  public boolean isComputed() {
    return stored != null && stored.computed();
  }

  /** Whether an insert that leaves it out gives it a value. */
  public boolean fillsItself() {
    return stored != null && (stored.selfFilling() || stored.computed());
  }

  public Optional<Object> fillValue() {
    return Optional.ofNullable(fill).map(text -> ValueParser.parse(text, type));
  }

  public boolean acceptsNull() {
    return stored == null || stored.nullable();
  }

  /** What holds the place of a column that is gone, under a name that no other can want. */
  public static TableColumn vacant(int place) {
    return new TableColumn(
        OwnColumn.PREFIX + "vacant_" + place, null, ColumnType.TEXT, Maker.TAILRACE, null, null);
  }

  static List<ColumnType> typesExcept(int place, List<TableColumn> columns) {
    return IntStream.range(0, columns.size())
        .filter(i -> i != place)
        .mapToObj(i -> columns.get(i).type())
        .toList();
  }

  public TableColumn renamed(String newName, String newSource) {
    return new TableColumn(newName, newSource, type, maker, fill, stored);
  }

  TableColumn withType(ColumnType wider) {
    String widerFill =
        fillValue()
            .map(value -> ValueText.of(Conversion.convert(value, type, wider), wider))
            .orElse(null);
    return new TableColumn(name, source, wider, maker, widerFill, stored);
  }

  TableColumn withStored(TableDescription.@Nullable Column stored) {
    return new TableColumn(name, source, type, maker, fill, stored);
  }
}
