package io.tailrace.source.capture;

import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.Deadline;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import io.tailrace.source.Database;
import io.tailrace.source.Filter;
import io.tailrace.source.Selection;
import io.tailrace.source.Source;
import io.tailrace.source.SourceFailed;
import io.tailrace.source.capture.dialect.CaptureDialect;
import io.tailrace.source.capture.dialect.Captured;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Writes and runs the scripts that prepare a source for capture, and lists what it records. */
public final class Installer implements AutoCloseable {
  /**
   * Statements to print or run, and the tables that they are about.
   *
   * @param text the statements as a command-line client takes them
   */
  public record Script(List<SourceTable> tables, List<String> statements, String text) {}

  private final Source source;
  private final Database database;
  private final CaptureDialect dialect;
  private final OwnTables own;

  public Installer(Source source) {
    this.source = source;
    database = source.open(Deadline.NONE::remaining);
    try {
      dialect = CaptureDialects.of(source, database);
    } catch (InvalidSetting e) {
      database.close();
      throw e;
    }
    own = new OwnTables(database, source.name());
  }

  public Script triggers(List<String> patterns) {
    List<Selection> tables = source.tables(database, patterns, table -> true);
    List<String> statements = new ArrayList<>(dialect.preamble());
    statements.addAll(dialect.createOwnTables());
    tables.forEach(table -> statements.addAll(dialect.addTriggers(table)));
    return script(tables.stream().map(Selection::table).toList(), statements);
  }

  public Script timestamps(List<String> patterns, String column) {
    List<Selection> tables = source.tables(database, patterns, table -> true);
    List<String> statements = new ArrayList<>(dialect.preamble());
    for (Selection table : tables) {
      if (table.schema().columns().stream().anyMatch(c -> c.name().equalsIgnoreCase(column))) {
        throw new InvalidSetting(
            ("%s already has a column %s. Poll it as it is if the database sets it on every"
                    + " write, or choose another name.")
                .formatted(table.table(), column));
      }
      statements.addAll(dialect.addTimestamp(table, column, Poll.order(table, column)));
    }
    return script(tables.stream().map(Selection::table).toList(), statements);
  }

  /** Takes the triggers off these tables, or off all. Our own tables go with the last of them. */
  public Script removal(List<String> patterns) {
    List<SourceTable> tables = captured(patterns);
    List<String> statements = new ArrayList<>(dialect.preamble());
    tables.forEach(table -> statements.addAll(dialect.dropTriggers(table)));
    if (tables.size() == own.captured().size()) {
      statements.addAll(dialect.dropOwnTables());
    }
    return script(tables, statements);
  }

  /** Whether any of these captured tables has changes that are not applied yet. */
  public boolean hasChanges(List<SourceTable> tables) {
    return own.hasChanges(OwnTables.changesOf(tables));
  }

  /** Lists the changes that wait to be applied, by id, and without the values that rules hide. */
  public void changes(
      List<String> patterns, Instant since, Rules rules, Consumer<RecordedChange> each) {
    List<SourceTable> tables = captured(patterns);
    tables.forEach(table -> Source.checkNamed(table, rules));
    HiddenValues hidden = new HiddenValues(rules, captured(List.of()));
    Filter filter = OwnTables.changesOf(tables).and(Filter.of("changed_at >= ?", since));
    own.readPages(filter, change -> each.accept(hidden.hideIn(change)), ids -> true);
  }

  public void run(Script script) {
    if (!Capture.whileLocked(database, dialect, () -> database.execute(script.statements()))) {
      throw new SourceFailed("A capture run is at work in this source. Try again when it is over.");
    }
  }

  private Script script(List<SourceTable> tables, List<String> statements) {
    return new Script(
        tables,
        statements,
        statements.stream().map(dialect::forClient).collect(Collectors.joining()));
  }

  private List<SourceTable> captured(List<String> patterns) {
    List<SourceTable> all = own.captured().stream().map(Captured::table).toList();
    List<String> wanted = patterns.isEmpty() ? List.of("*") : patterns;
    for (String pattern : wanted) {
      if (all.stream().noneMatch(table -> Source.matches(table, pattern))) {
        throw new InvalidSetting(
            "No table that matches %s has capture triggers.".formatted(pattern));
      }
    }
    return all.stream()
        .filter(table -> wanted.stream().anyMatch(pattern -> Source.matches(table, pattern)))
        .toList();
  }

  @Override
  public void close() {
    database.close();
  }
}
