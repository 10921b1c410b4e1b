package io.tailrace.sql.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.protocol.StandardSocketFactory;
import io.tailrace.sql.dialect.NullServer;
import io.tailrace.sql.dialect.SocketWatch;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** MySQL's side of protocol 10, with no database behind it. Each character here is a byte. */
public final class MySqlNullServer implements NullServer {
  /** Leads the driver to one of these. */
  public static final String URL =
      "jdbc:mysql://127.0.0.1/none?user=none&password=none&sslMode=DISABLED&socketFactory="
          + Sockets.class.getName();

  /** Those of MySQL 8.4, less TLS, compression and query attributes. */
  private static final int CAPABILITIES = 0x01bff7df;

  private static final int UTF8MB4 = 255;
  private static final String SEED = "0123456789";

  private static final String GREETING =
      "\n8.4.0\0"
          + number(1, 4)
          + (SEED.substring(2) + '\0')
          + (number(CAPABILITIES, 2) + number(UTF8MB4, 1) + number(0, 2))
          + (number(CAPABILITIES >> 16, 2) + number(21, 1) + "\0".repeat(10))
          + (SEED + "01\0")
          + "caching_sha2_password\0";

  /** No names, and a character set, a length and the type VARCHAR. */
  private static final String COLUMN =
      "\3def\0\0\0\0\0\14" + number(UTF8MB4, 2) + number(40, 4) + '\375' + number(0, 5);

  private static final char OK = 0;
  private static final char QUERY = 3;
  private static final char FILE_WANTED = 0xfb;
  private static final char LAST_ROW = 0xfe;
  private static final char EIGHT_BYTES = 0xfe;
  private static final int AUTOCOMMIT = 2;
  private static final int MORE_RESULTS = 8;

  /** The driver makes this by its name. */
  public static final class Sockets extends StandardSocketFactory {
    @Override
    protected Socket createSocket(PropertySet properties) {
      return SocketWatch.socketTo(new MySqlNullServer());
    }
  }

  private final Deque<String> unanswered = new ArrayDeque<>();
  private int sequence;
  private boolean loading;
  private long loadedRows;

  private MySqlNullServer() {}

  @Override
  public void greet(OutputStream answers) throws IOException {
    send(GREETING, answers);
  }

  @Override
  public void serve(ByteBuffer requests, OutputStream answers) throws IOException {
    int header = requests.order(ByteOrder.LITTLE_ENDIAN).getInt();
    byte[] bytes = new byte[header & 0xffffff];
    requests.get(bytes);
    String packet = new String(bytes, ISO_8859_1);
    sequence = (header >>> 24) + 1;
    if (loading && !packet.isEmpty()) {
      loadedRows += packet.chars().filter(c -> c == '\n').count();
      return;
    } else if (loading) {
      loading = false;
      end(OK, loadedRows, answers);
    } else if (sequence == 1 && packet.charAt(0) == QUERY) {
      unanswered.addAll(List.of(packet.substring(1).split(";")));
    } else {
      end(OK, 0, answers);
    }
    while (!loading && !unanswered.isEmpty()) {
      answer(unanswered.remove().strip(), answers);
    }
  }

  private void answer(String statement, OutputStream answers) throws IOException {
    if (statement.startsWith("LOAD DATA")) {
      loading = true;
      loadedRows = 0;
      send(FILE_WANTED + "rows", answers);
    } else if (statement.startsWith("SELECT") || statement.startsWith("/*")) {
      select(statement, answers);
    } else {
      end(OK, ANY_VALUE, answers);
    }
  }

  private void select(String query, OutputStream answers) throws IOException {
    int width = NullServer.width(query);
    int columns = Math.max(1, width);
    send(number(columns, 1), answers);
    for (int i = 0; i < columns; i++) {
      send(COLUMN, answers);
    }
    if (width > 0) {
      String value = String.valueOf(query.endsWith("@@warning_count") ? 0 : ANY_VALUE);
      send((number(value.length(), 1) + value).repeat(width), answers);
    }
    end(LAST_ROW, 0, answers);
  }

  /** Ends a result with a count of rows, no new id, the status and no warnings. */
  private void end(char kind, long rows, OutputStream answers) throws IOException {
    String count = rows == 0 ? "\0" : EIGHT_BYTES + number(rows, 8);
    int status = AUTOCOMMIT | (unanswered.isEmpty() ? 0 : MORE_RESULTS);
    send(kind + count + '\0' + number(status, 2) + number(0, 2), answers);
  }

  private void send(String packet, OutputStream answers) throws IOException {
    answers.write(
        (number(packet.length(), 3) + number(sequence++, 1) + packet).getBytes(ISO_8859_1));
  }

  /** The lowest byte first. */
  private static String number(long value, int bytes) {
    byte[] all = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(value).array();
    return new String(all, 0, bytes, ISO_8859_1);
  }
}
