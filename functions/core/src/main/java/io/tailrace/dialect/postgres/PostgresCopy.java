package io.tailrace.dialect.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tailrace.dialect.Field;
import io.tailrace.dialect.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Rows in the binary format of COPY. */
final class PostgresCopy {
  /** The server reads a whole piece before it starts on its rows. */
  private static final int PIECE = 32 * 1024;

  /** The signature, no flags and no extension. */
  private static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

  private final List<byte[]> pieces = new ArrayList<>(List.of(HEADER));

  /** Encodes rows whose fields it {@link #takes}. */
  PostgresCopy(List<Field> fields, List<@Nullable Object[]> rows) {
    BinaryForm[] forms = fields.stream().map(f -> form(f).orElseThrow()).toArray(BinaryForm[]::new);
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

  void send(Sql sql, String target) throws SQLException {
    CopyIn copy =
        sql.connection()
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("COPY " + target + " FROM STDIN (FORMAT binary)");
    for (byte[] piece : pieces) {
      copy.writeToCopy(piece, 0, piece.length);
    }
    copy.endCopy();
  }
}
