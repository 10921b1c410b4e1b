package io.tailrace.source.capture.dialect;

import io.tailrace.model.Digest;
import io.tailrace.model.SourceTable;
import io.tailrace.source.Database;
import io.tailrace.source.Selection;
import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The SQL of capture that differs between databases. Scripts are lists of statements. */
public interface CaptureDialect {
  String CHANGES = "tailrace_changes";
  String CAPTURED = "tailrace_captured";

  /** How a table's triggers stand to its present columns. */
  enum Fit {
    FITTING,
    /** They record every change, but some without all its columns. */
    OUTDATED,
    /** An earlier release made them, and they can record changes in a misleading order. */
    SUPERSEDED,
    MISSING
  }

  /** One column of a foreign key, and whether a change to its parent changes the child's rows. */
  record SilentCascade(
      String parent, String parentColumn, String child, boolean onDelete, boolean onUpdate) {}

  /** A statement as the database's command-line client takes it. */
  default String forClient(String statement) {
    return statement + ";\n";
  }

  /** Starts every script. It keeps one that waits for a table from holding up its writers. */
  List<String> preamble();

  List<String> createOwnTables();

  List<String> dropOwnTables();

  /** Puts the triggers on a table and notes the time, with no write in between. */
  List<String> addTriggers(Selection table);

  /** Takes the triggers off, and forgets the table and its changes. */
  List<String> dropTriggers(SourceTable table);

  Fit fitOfTriggers(Sql sql, Selection table, Captured captured) throws SQLException;

  /** Brings superseded triggers up to date, with no gap in what they record. */
  default List<String> upgradeTriggers(Selection table) {
    return addTriggers(table);
  }

  /** Whether a table has what it takes for superseded triggers to mislead. */
  default boolean mayReorderChanges(Sql sql, SourceTable table) throws SQLException {
    return false;
  }

  /** Nothing where the catalog does not show which statements changed rows unseen. */
  default Optional<TableShape> shape(Sql sql, SourceTable table) throws SQLException {
    return Optional.empty();
  }

  /** The ids of the partitions that got their present file from a truncate that is recorded. */
  default Set<String> truncatedPartitions(Sql sql, SourceTable table) throws SQLException {
    return Set.of();
  }

  /** The foreign keys whose cascades fire no triggers. */
  default List<SilentCascade> silentCascades(Sql sql) throws SQLException {
    return List.of();
  }

  /** Adds a column to poll, and an index for reading rows in the given order. */
  List<String> addTimestamp(Selection table, String column, List<String> order);

  /** A query that says whether this session now holds the named lock. It does not wait. */
  String tryLock();

  String unlock();

  /** Looks at the writers that are at work in the source. */
  OpenWriters openWriters(Database database);

  /** A name for an object of one table, short enough for any table's name. */
  static String objectName(SourceTable table, String suffix) {
    return "tailrace_" + new Digest().add(table.toString()).add(suffix).hex(8);
  }

  /** The statements that forget a table, given the quoted names of the own tables. */
  static List<String> forget(String schemaLiteral, String nameLiteral, String... ownTables) {
    return Stream.of(ownTables)
        .map(
            own ->
                "DELETE FROM %s WHERE table_schema = %s AND table_name = %s"
                    .formatted(own, schemaLiteral, nameLiteral))
        .toList();
  }
}
