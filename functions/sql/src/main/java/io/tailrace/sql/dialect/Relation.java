package io.tailrace.sql.dialect;

import java.util.List;

/**
 * A table to read or write.
 *
 * @param key columns with an index on them, which is unique wherever rows are upserted or scanned
 * @param index that index's name, or empty if the database may be left to choose
 * @param own whether Tailrace keeps its own records in it
 */
public record Relation(String name, List<Field> key, String index, boolean own) {
  public static final String PRIMARY = "PRIMARY";

  /** A user's table. */
  public Relation(String name, List<Field> key, String index) {
    this(name, key, index, false);
  }
}
