package io.tailrace.sql.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.jdbc.PgResultSet;

/** Rows in the binary format of COPY. */
final class PostgresCopy {
  /** The server reads a whole piece before it starts on its rows. */
  private static final int PIECE = 32 * 1024;

  private static final String SERIALIZATION_FAILURE = "40001";

  /** The signature, no flags and no extension. */
  private static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

  private final BinaryForm[] forms;
  private final List<byte[]> pieces = new ArrayList<>(List.of(HEADER));

  /** Encodes rows whose fields it {@link #takes}. */
  PostgresCopy(List<Field> fields, List<@Nullable Object[]> rows) {
    forms = fields.stream().map(f -> form(f).orElseThrow()).toArray(BinaryForm[]::new);
    BinaryOutput out = new BinaryOutput(2 * PIECE);
    for (@Nullable Object[] row : rows) {
      out.int16(forms.length);
      for (int i = 0; i < forms.length; i++) {
        forms[i].write(row[i], out);
      }
      if (out.size() >= PIECE) {
        pieces.add(out.take());
      }
    }
    pieces.add(out.int16(BinaryOutput.NULL).take());
  }

  static boolean takes(List<Field> fields) {
    return fields.stream().allMatch(field -> form(field).isPresent());
  }

  private static Optional<BinaryForm> form(Field field) {
    return BinaryForm.of(PostgresTypes.sqlType(field));
  }

  void send(Sql sql, String table, String columns) throws SQLException {
    checkTypes(sql, table, columns);
    CopyIn copy =
        sql.connection()
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("COPY " + table + " (" + columns + ") FROM STDIN (FORMAT binary)");
    for (byte[] piece : pieces) {
      copy.writeToCopy(piece, 0, piece.length);
    }
    copy.endCopy();
  }

  /**
   * COPY reads the bytes as whatever type a column has by now, so after an ALTER it could take an
   * integer for a float. This query's lock keeps the types as they are until the commit.
   */
  private void checkTypes(Sql sql, String table, String columns) throws SQLException {
    try (Statement query = sql.plainStatement()) {
      PgResultSet none =
          query
              .executeQuery("SELECT " + columns + " FROM " + table + " LIMIT 0")
              .unwrap(PgResultSet.class);
      for (int i = 0; i < none.getMetaData().getColumnCount(); i++) {
        if (!forms[i].isReadBy(none.getColumnOID(i + 1))) {
          throw new SQLException("a column's type kept changing", SERIALIZATION_FAILURE);
        }
      }
    }
  }
}
