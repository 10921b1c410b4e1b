package io.tailrace.source.capture;

import io.tailrace.model.Column;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Json;
import io.tailrace.model.Row;
import io.tailrace.model.SourceTable;
import io.tailrace.model.ValueText;
import io.tailrace.rules.ColumnRules;
import io.tailrace.rules.Rules;
import io.tailrace.source.Database;
import io.tailrace.source.Filter;
import io.tailrace.source.Selection;
import io.tailrace.source.capture.dialect.CaptureDialect;
import io.tailrace.source.capture.dialect.TableShape;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * What the steps of one run share.
 *
 * @param hasTime whether another page may be begun
 */
record Run(
    Database database,
    CaptureDialect dialect,
    Rules rules,
    DecodeContext sink,
    BooleanSupplier hasTime) {
  private static final int PAGE = 10_000;

  static long micros(Instant time) {
    return TimeUnit.SECONDS.toMicros(time.getEpochSecond()) + time.getNano() / 1000;
  }

  static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  <T> Optional<T> load(String step, SourceTable table, Class<T> type) {
    return sink.checkpoints()
        .read(checkpoint(step, table))
        .map(json -> Json.MAPPER.readValue(json, type));
  }

  /** It is committed with the rows that came before it. */
  void save(String step, SourceTable table, Object progress) {
    sink.checkpoints().write(checkpoint(step, table), Json.MAPPER.writeValueAsString(progress));
  }

  private static String checkpoint(String step, SourceTable table) {
    return "capture %s %s/%s/%s".formatted(step, table.server(), table.database(), table);
  }

  /** Marks a table whose catalog entry shows that rows changed in a way that capture misses. */
  void markUnseenChanges(SourceTable table, Database.Work<Set<String>> truncatedPartitions) {
    TableShape now = database.transaction(sql -> dialect.shape(sql, table)).orElse(null);
    TableShape earlier = load("shape", table, TableShape.class).orElse(null);
    if (now == null || now.equals(earlier)) {
      return;
    }
    if (earlier != null) {
      now.gapsSince(earlier, database.transaction(truncatedPartitions))
          .forEach(gap -> sink.openGap(table, gap));
    }
    save("shape", table, now);
  }

  boolean isKeyless(Selection table) {
    List<String> declared = rules.forTable(table.table()).key();
    return table.key().isEmpty() && (declared == null || declared.isEmpty());
  }

  /**
   * Reads the matching rows, a page at a time if the primary key can mark a place among them.
   *
   * @param order columns that end with the primary key
   * @param after their text in the last row that was read, or nothing to start at the first
   * @param pageDone takes the place to go on from
   * @return false if the time ran out first
   */
  boolean read(
      Selection table,
      Filter filter,
      List<String> order,
      List<String> after,
      Consumer<Row> each,
      Consumer<List<String>> pageDone) {
    if (!isPageable(table)) {
      boolean begun = hasTime.getAsBoolean();
      if (begun) {
        database.read(table, filter, each);
      }
      return begun;
    }
    List<Column> columns = table.columns(order);
    List<String> quoted = database.flavor().quote(columns);
    List<String> place = after;
    while (hasTime.getAsBoolean()) {
      Filter rest = filter.and(Filter.after(database.flavor(), columns, place));
      Row[] last = new Row[1];
      Consumer<Row> remember = row -> last[0] = row;
      if (database.readPage(table, rest, quoted, PAGE, each.andThen(remember)) < PAGE) {
        return true;
      }
      place =
          order.stream()
              .map(name -> ValueText.of(Objects.requireNonNull(last[0].value(name))))
              .toList();
      pageDone.accept(place);
    }
    return false;
  }

  /** The place is kept in the destination, where a masked key must not go. */
  private boolean isPageable(Selection table) {
    ColumnRules columns = rules.forTable(table.table()).columnRules();
    return !table.key().isEmpty()
        && table.key().stream()
            .allMatch(
                name ->
                    database.flavor().pagesBy(table.typeOf(name))
                        && columns.maskOf(name) == null
                        && !columns.excludes(name));
  }
}
