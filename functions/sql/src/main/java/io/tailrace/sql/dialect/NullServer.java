package io.tailrace.sql.dialect;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * Speaks just enough of a database's protocol for its driver to run with no database. Every write
 * succeeds and every table is empty. A query without a table, such as one for the server's
 * settings, has one row of harmless values.
 */
public interface NullServer {
  /** Serves as any count, size, name or flag. As a count of rows, it leaves none missing. */
  int ANY_VALUE = Integer.MAX_VALUE;

  /** Writes what the server says before it is asked. */
  default void greet(OutputStream answers) throws IOException {}

  /** Takes the next message, and writes the answer if it has one. */
  void serve(ByteBuffer requests, OutputStream answers) throws IOException;

  /** How many values a query's one row needs at most, or 0 if it reads a table. */
  static int width(String query) {
    return query.contains(" FROM ") || query.contains("\nFROM ") ? 0 : query.split(",", -1).length;
  }
}
