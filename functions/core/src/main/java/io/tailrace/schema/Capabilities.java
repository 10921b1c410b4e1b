package io.tailrace.schema;

import io.tailrace.model.ColumnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a database can store. */
public interface Capabilities {
  /** The most columns that a table is given, leaving room for our own. */
  default int mostColumns() {
    return 1000;
  }

  /** The type itself, or a wider one where the database has none like it or the row is full. */
  ColumnType columnType(ColumnType wanted, List<ColumnType> otherColumns);

  /** The type of one column in a key of so many, which the size of an index may bound. */
  ColumnType keyType(ColumnType wanted, int keyColumns);

  /** The type itself, or a wider one where converting the stored values could lose some. */
  default ColumnType widenedType(ColumnType from, ColumnType wanted) {
    return wanted;
  }

  /** Whether widening the column to this type may leave other digits than were sent. */
  default boolean changesDigits(TableColumn column, ColumnType wider) {
    return false;
  }

  /** The type that the database reports for a column that was created with this one. */
  ColumnType reportedType(ColumnType type);

  /** The database's own name for that type. */
  String reportedName(ColumnType type);

  /**
   * Checks a value that is within its type's size against the database's own limits.
   *
   * @return null if it is stored exactly, else a wider type in which it would be
   * @throws io.tailrace.model.InvalidValue if no type of its kind can hold it
   */
  @Nullable ColumnType check(Object value, ColumnType type);

  /** The closest value that {@link #check} accepts, or null if none is close. */
  @Nullable Object nearest(Object value, ColumnType type);
}
