package io.tailrace.sql.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tailrace.sql.dialect.NullServer;
import io.tailrace.sql.dialect.SocketWatch;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.postgresql.core.Oid;

/** PostgreSQL's side of protocol 3, with no database behind it. Each character here is a byte. */
public final class PostgresNullServer implements NullServer {
  /** Leads the driver to one of these. */
  public static final String URL =
      "jdbc:postgresql://127.0.0.1/none?user=none&password=none&sslmode=disable&socketFactory="
          + Sockets.class.getName();

  private static final List<String> SETTINGS =
      List.of(
          "server_version=15.0",
          "client_encoding=UTF8",
          "standard_conforming_strings=on",
          "integer_datetimes=on");

  private static final List<String> ENDINGS = List.of("COMMIT", "ROLLBACK");

  /** No name, table or place, then the type bigint, and no size, modifier or format. */
  private static final String COLUMN = "\0".repeat(7) + integer(Oid.INT8) + "\0".repeat(8);

  private static final String TEXT_VALUE = integer(String.valueOf(ANY_VALUE).length()) + ANY_VALUE;
  private static final String BINARY_VALUE = integer(Long.BYTES) + integer(0) + integer(ANY_VALUE);

  /** The driver makes this by its name. */
  public static final class Sockets extends PostgresDriver.Sockets {
    @Override
    public Socket createSocket() {
      return SocketWatch.socketTo(new PostgresNullServer());
    }
  }

  private final Map<String, String> prepared = new HashMap<>();
  private String bound = "";
  private boolean wantsBinary;
  private boolean loggedIn;
  private boolean inTransaction;

  private PostgresNullServer() {}

  @Override
  public void serve(ByteBuffer requests, OutputStream answers) throws IOException {
    // Only the first message has no letter.
    int letter = loggedIn ? requests.get() : 0;
    int length = requests.getInt() - Integer.BYTES;
    ByteBuffer body = requests.slice(requests.position(), length);
    requests.position(requests.position() + length);
    switch (letter) {
      case 0 -> logIn(answers);
      case 'P' -> {
        prepared.put(text(body), text(body).strip());
        send('1', "", answers);
      }
      case 'B' -> {
        // It starts with the names of a portal and a statement, and ends with the result's format.
        text(body);
        bound = prepared.getOrDefault(text(body), "");
        wantsBinary = body.get(length - 1) == 1;
        send('2', "", answers);
      }
      case 'D' -> describe(answers);
      case 'E' -> execute(answers);
      case 'C' -> send('3', "", answers);
      case 'S' -> ready(answers);
      case 'Q' -> query(text(body), answers);
      case 'c' -> {
        send('C', "COPY 0\0", answers);
        ready(answers);
      }
      default -> {}
    }
  }

  private void logIn(OutputStream answers) throws IOException {
    loggedIn = true;
    send('R', integer(0), answers);
    for (String setting : SETTINGS) {
      send('S', setting.replace('=', '\0') + '\0', answers);
    }
    ready(answers);
  }

  private void query(String query, OutputStream answers) throws IOException {
    bound = query;
    if (query.startsWith("COPY")) {
      send('G', "\1\0\0", answers);
    } else {
      execute(answers);
      ready(answers);
    }
  }

  private void describe(OutputStream answers) throws IOException {
    if (verb().equals("SELECT")) {
      send('T', each(COLUMN), answers);
    } else {
      send('n', "", answers);
    }
  }

  private void execute(OutputStream answers) throws IOException {
    String verb = verb();
    if (verb.equals("SELECT") && width() > 0) {
      send('D', each(wantsBinary ? BINARY_VALUE : TEXT_VALUE), answers);
    }
    inTransaction = verb.equals("BEGIN") || (inTransaction && !ENDINGS.contains(verb));
    String count =
        switch (verb) {
          case "INSERT" -> " 0 " + ANY_VALUE;
          case "SELECT", "UPDATE", "DELETE" -> " " + ANY_VALUE;
          default -> "";
        };
    send('C', verb + count + '\0', answers);
  }

  private String verb() {
    return isCountedUpsert() ? "SELECT" : bound.split(" ", 2)[0];
  }

  private int width() {
    return isCountedUpsert() ? 1 : NullServer.width(bound);
  }

  private boolean isCountedUpsert() {
    return bound.startsWith("WITH written");
  }

  private String each(String part) {
    return "\0" + (char) width() + part.repeat(width());
  }

  private void ready(OutputStream answers) throws IOException {
    send('Z', inTransaction ? "T" : "I", answers);
  }

  private static void send(char letter, String body, OutputStream answers) throws IOException {
    answers.write((letter + integer(Integer.BYTES + body.length()) + body).getBytes(ISO_8859_1));
  }

  private static String integer(int value) {
    return new String(ByteBuffer.allocate(Integer.BYTES).putInt(value).array(), ISO_8859_1);
  }

  private static String text(ByteBuffer body) {
    int start = body.position();
    int length = 0;
    while (body.get() != 0) {
      length++;
    }
    return ISO_8859_1.decode(body.slice(start, length)).toString();
  }
}
