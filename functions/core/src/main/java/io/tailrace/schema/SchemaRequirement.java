package io.tailrace.schema;

import io.tailrace.model.ColumnType;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;

/** Something that a table must be able to take. */
public sealed interface SchemaRequirement {
  SchemaRequirement NOTHING = new Nothing();

  /** What a tombstone needs, which never makes a table. */
  record Nothing() implements SchemaRequirement {}

  /** Changes from this source. */
  record Source(SourceTable source) implements SchemaRequirement {}

  /** Rows of this schema. */
  record Rows(Schema schema) implements SchemaRequirement {}

  /**
   * A column for each of this schema, but no wider type. Those of its values that fit can go in.
   */
  record Names(Schema schema) implements SchemaRequirement {}

  /** Deletes that carry this schema, whose other columns a keyed table can do without. */
  record Keys(Schema schema) implements SchemaRequirement {}

  /** Values of this type in the named column. */
  record Room(String column, ColumnType type) implements SchemaRequirement {}

  /** Nulls in the named column. */
  record Nulls(String column) implements SchemaRequirement {}
}
