package io.tailrace.sql.postgres;

import io.tailrace.sql.dialect.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PGBinaryObject;
import org.postgresql.util.PGobject;

/** One column of some rows, as an array parameter. */
final class ColumnArray extends PGobject implements PGBinaryObject {
  private final transient BinaryOutput out;

  ColumnArray(Field field, List<@Nullable Object[]> rows, int column) {
    String sqlType = PostgresTypes.sqlType(field);
    BinaryForm form = form(sqlType);
    setType(form.arrayType);
    out = new BinaryOutput(32 + 16 * rows.size());
    // One dimension, which may hold nulls and counts from 1.
    out.int32(1).int32(1).int32(form.oid).int32(rows.size()).int32(1);
    for (@Nullable Object[] row : rows) {
      Object cell = row[column];
      boolean asText = cell != null && form == BinaryForm.TEXT;
      form.write(asText ? PostgresTypes.text(cell, sqlType) : cell, out);
    }
  }

  /** The array's type, whose items still need a cast to the field's. */
  static String type(Field field) {
    return form(PostgresTypes.sqlType(field)).arrayType;
  }

  /** The driver would have to ask the server for the number of {@code jsonb[]}. */
  private static BinaryForm form(String sqlType) {
    return BinaryForm.of(sqlType).filter(form -> form != BinaryForm.JSONB).orElse(BinaryForm.TEXT);
  }

  @Override
  public int lengthInBytes() {
    return out.size();
  }

  @Override
  public void toBytes(byte[] bytes, int offset) {
    out.copyTo(bytes, offset);
  }

  @Override
  public void setByteValue(byte[] bytes, int offset) {
    throw new UnsupportedOperationException("It is only ever sent");
  }
}
