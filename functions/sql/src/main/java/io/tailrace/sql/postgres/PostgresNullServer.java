package io.tailrace.sql.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.sql.dialect.NullServer;
import io.tailrace.sql.dialect.SocketWatch;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** PostgreSQL's side of protocol 3, with no database behind it. */
public final class PostgresNullServer implements NullServer {
  /** Leads the driver to one of these. */
  public static final String URL =
      "jdbc:postgresql://127.0.0.1/none?user=none&password=none&sslmode=disable&socketFactory="
          + Sockets.class.getName();

  private static final List<String> SETTINGS =
      List.of(
          "server_version\00015.0",
          "client_encoding\0UTF8",
          "standard_conforming_strings\0on",
          "integer_datetimes\0on");

  /** No name, table or place, and the type text of any length, sent as text. */
  private static final String COLUMN = "\0" + "\0\0\0\0\0\0" + "\0\0\0\31" + "\0".repeat(8);

  private static final String VALUE = "\0\0\0\12" + ANY_VALUE;

  /** The driver makes this by its name. */
  public static final class Sockets extends PostgresDriver.Sockets {
    @Override
    public Socket createSocket() {
      return SocketWatch.socketTo(new PostgresNullServer());
    }
  }

  private final Map<String, String> prepared = new HashMap<>();
  private String bound = "";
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
        text(body);
        bound = prepared.getOrDefault(text(body), "");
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
    send('R', "\0\0\0\0", answers);
    for (String setting : SETTINGS) {
      send('S', setting + '\0', answers);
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
    if (bound.startsWith("SELECT") || width() > 0) {
      send('T', each(COLUMN), answers);
    } else {
      send('n', "", answers);
    }
  }

  private void execute(OutputStream answers) throws IOException {
    if (width() > 0) {
      send('D', each(VALUE), answers);
    }
    if (List.of("BEGIN", "COMMIT", "ROLLBACK").contains(bound)) {
      inTransaction = bound.equals("BEGIN");
      send('C', bound + '\0', answers);
    } else {
      send('C', "UPDATE " + ANY_VALUE + '\0', answers);
    }
  }

  /** A counted upsert gives its count as a row. */
  private int width() {
    return bound.startsWith("WITH") ? 1 : bound.startsWith("SELECT") ? NullServer.width(bound) : 0;
  }

  private String each(String part) {
    return "\0" + (char) width() + part.repeat(width());
  }

  private void ready(OutputStream answers) throws IOException {
    send('Z', inTransaction ? "T" : "I", answers);
  }

  private static void send(char letter, String body, OutputStream answers) throws IOException {
    answers.write(letter);
    answers.write(ByteBuffer.allocate(Integer.BYTES).putInt(Integer.BYTES + body.length()).array());
    answers.write(body.getBytes(UTF_8));
  }

  private static String text(ByteBuffer body) {
    int start = body.position();
    int length = 0;
    while (body.get() != 0) {
      length++;
    }
    return UTF_8.decode(body.slice(start, length)).toString();
  }
}
