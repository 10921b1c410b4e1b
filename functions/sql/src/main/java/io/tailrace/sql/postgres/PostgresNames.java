package io.tailrace.sql.postgres;

import io.tailrace.schema.Naming;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Set;

/** PostgreSQL's names, within one schema and the database's encoding. */
record PostgresNames(String schema, Charset encoding) implements Naming {
  private static final int MOST_BYTES = 63;
  private static final Set<String> SYSTEM_COLUMNS =
      Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

  static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** The session has standard_conforming_strings on, so only a quote needs escaping. */
  static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  static String qualified(String schema, String table) {
    return quote(schema) + "." + quote(table);
  }

  /** Java's name for a {@code server_encoding}. SQL_ASCII stores any bytes, so it is like UTF-8. */
  static Charset charset(String encoding) {
    String name = encoding.replace("WIN", "cp").replace("KOI8", "KOI8-");
    return Charset.isSupported(name) ? Charset.forName(name) : StandardCharsets.UTF_8;
  }

  boolean holdsAllText() {
    return encoding.equals(StandardCharsets.UTF_8);
  }

  /** Spells what the encoding lacks as JSON does, so stored JSON reads back unchanged. */
  String escape(String text) {
    if (holdsAllText()) {
      return text;
    }
    CharsetEncoder encoder = encoding.newEncoder();
    StringBuilder escaped = new StringBuilder();
    text.chars()
        .forEach(
            c ->
                escaped.append(
                    encoder.canEncode((char) c) ? Character.toString(c) : "\\u%04x".formatted(c)));
    return escaped.toString();
  }

  /** Qualified, so that a table further along the search path is never taken for ours. */
  String table(String name) {
    return qualified(schema, name);
  }

  @Override
  public boolean isLegal(String name) {
    return !name.isEmpty()
        && name.indexOf(0) < 0
        && !SYSTEM_COLUMNS.contains(name)
        && encoding.newEncoder().canEncode(name)
        && name.getBytes(StandardCharsets.UTF_8).length <= MOST_BYTES;
  }

  @Override
  public boolean sameColumn(String one, String other) {
    return one.equals(other);
  }

  @Override
  public String tableSpelling(String name) {
    return name;
  }
}
