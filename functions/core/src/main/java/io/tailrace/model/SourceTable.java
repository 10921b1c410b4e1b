package io.tailrace.model;

/**
 * A table in the source. A part that the format does not carry is empty.
 *
 * @param server the connector's logical name
 * @param database the database above the schema, where the source has both
 * @param schema PostgreSQL's schema, or the database of MySQL and MongoDB
 */
public record SourceTable(String server, String database, String schema, String name) {
  public static SourceTable of(String schema, String name) {
    return new SourceTable("", "", schema, name);
  }

  /** Stands for all the tables of this one's schema. */
  public SourceTable wholeSchema() {
    return new SourceTable(server, database, schema, "");
  }

  /** Whether both can be one table, given that formats differ in how much of a name they carry. */
  public boolean mayBe(SourceTable other) {
    return name.equals(other.name)
        && schema.equals(other.schema)
        && agree(database, other.database)
        && mayShareServer(other);
  }

  public boolean mayShareServer(SourceTable other) {
    return agree(server, other.server);
  }

  private static boolean agree(String one, String other) {
    return one.isEmpty() || other.isEmpty() || one.equals(other);
  }

  @Override
  public String toString() {
    return schema.isEmpty() ? name : schema + "." + name;
  }
}
