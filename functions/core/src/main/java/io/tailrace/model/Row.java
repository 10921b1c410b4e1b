package io.tailrace.model;

import org.jspecify.annotations.Nullable;

/** A value for each column of a schema, in the classes that {@link ColumnType.Kind} names. */
public final class Row {
  private enum Marker {
    UNSENT
  }

  /** Stands for a value that the source did not send, which is not the same as null. */
  public static final Object UNSENT = Marker.UNSENT;

  private final Schema schema;
  private final @Nullable Object[] values;

  /** Takes the array over without copying it. */
  public Row(Schema schema, @Nullable Object[] values) {
    if (values.length != schema.columns().size()) {
      throw new IllegalArgumentException("A row needs one value for each column of its schema");
    }
    this.schema = schema;
    this.values = values;
  }

  /** It compares references, since asking a value's class would fetch the value from memory. */
  public static boolean isSent(@Nullable Object value) {
    return value != UNSENT;
  }

  public Schema schema() {
    return schema;
  }

  public @Nullable Object value(int index) {
    return values[index];
  }

  /** The named column's value, which is {@link #UNSENT} when the schema lacks the column. */
  public @Nullable Object value(String column) {
    int index = schema.indexOf(column);
    if (index >= 0) {
      return values[index];
    }
    return schema.absent() == Schema.Absent.NULL ? null : UNSENT;
  }
}
