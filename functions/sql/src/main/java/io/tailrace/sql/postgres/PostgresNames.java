package io.tailrace.sql.postgres;

import io.tailrace.schema.Naming;
import java.nio.charset.StandardCharsets;
import java.util.Set;

/** PostgreSQL's names, within one schema. */
record PostgresNames(String schema) implements Naming {
  private static final int MOST_BYTES = 63;
  private static final Set<String> SYSTEM_COLUMNS =
      Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

  static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Qualified, so that a table further along the search path is never taken for ours. */
  String table(String name) {
    return quote(schema) + "." + quote(name);
  }

  @Override
  public boolean isLegal(String name) {
    return !name.isEmpty()
        && name.indexOf(0) < 0
        && !SYSTEM_COLUMNS.contains(name)
        && StandardCharsets.UTF_8.newEncoder().canEncode(name)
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
