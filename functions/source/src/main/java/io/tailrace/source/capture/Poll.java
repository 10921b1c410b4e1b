package io.tailrace.source.capture;

import io.tailrace.config.InvalidSetting;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.Position;
import io.tailrace.model.Row;
import io.tailrace.model.SourceTable;
import io.tailrace.source.Filter;
import io.tailrace.source.Selection;
import io.tailrace.source.capture.dialect.OpenWriters;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads the rows of one table whose timestamp lies in a window. A window ends where an open
 * transaction could still commit a row, so each version of a row falls in exactly one.
 */
final class Poll {
  private static final long[] MICROS_PER_DIGIT = {1_000_000, 100_000, 10_000, 1000, 100, 10, 1};

  /**
   * How far the polling has come, in epoch microseconds.
   *
   * @param start where the first window began, or 0 until a time is settled
   * @param until the end of the window being read, which equals {@code from} between windows
   * @param awaited a look whose writers had not finished
   */
  private record Progress(
      long start, long from, long until, List<String> after, OpenWriters awaited) {}

  private final Run run;
  private final Selection table;
  private final String column;
  private final ColumnType type;
  private final ZoneId zone;
  private final String step;

  /**
   * Checks that the table can be polled.
   *
   * @throws InvalidSetting if it cannot
   */
  Poll(Run run, Selection table, Polled polled) {
    this.run = run;
    this.table = table;
    column =
        table.schema().columns().stream()
            .filter(c -> c.type().kind() == Kind.INSTANT || c.type().kind() == Kind.DATETIME)
            .map(Column::name)
            .filter(polled.column()::equalsIgnoreCase)
            .findFirst()
            .orElseThrow(
                () ->
                    unfit(
                        ("it has no timestamp column %s. Name another as TABLE:COLUMN, or add it with"
                                + " `tailrace capture install --timestamp`.")
                            .formatted(polled.column())));
    type = table.typeOf(column);
    if (type.kind() == Kind.DATETIME && polled.zone() == null) {
      throw unfit(
          "%s has no time zone. Name the one that it is written in, as in %s:%1$s@UTC."
              .formatted(column, table.table().name()));
    } else if (run.isKeyless(table)) {
      throw unfit("it has no primary key. Give it a `key` in the rules, or capture it by trigger.");
    }
    zone = type.kind() == Kind.DATETIME ? Objects.requireNonNull(polled.zone()) : ZoneOffset.UTC;
    step = "poll " + column;
  }

  /** The columns by which a table's rows are polled. */
  static List<String> order(Selection table, String column) {
    return Stream.concat(Stream.of(column), table.key().stream()).distinct().toList();
  }

  SourceTable table() {
    return table.table();
  }

  /**
   * Reads up to the time that these looks at the source's writers, the latest last, have settled.
   *
   * @return the time before which every row has been read, or nothing while the first copy is due
   */
  Optional<Instant> proceed(List<OpenWriters> looks) {
    run.markUnseenChanges(table(), sql -> Set.of());
    OpenWriters latest = looks.get(looks.size() - 1);
    Progress saved =
        run.load(step, table(), Progress.class).orElse(new Progress(0, 0, 0, List.of(), latest));
    long settled =
        floor(latest.settled(Stream.concat(looks.stream(), Stream.of(saved.awaited())).toList()));
    OpenWriters awaited =
        latest.settled(List.of(saved.awaited())) > 0 || settled > saved.from()
            ? latest
            : saved.awaited();
    Progress progress =
        saved.start() == 0
            ? new Progress(settled, settled, settled, List.of(), awaited)
            : new Progress(saved.start(), saved.from(), saved.until(), saved.after(), awaited);
    run.save(step, table(), progress);
    if (progress.start() == 0
        || !new FirstCopy(run, table, progress.start() - 1).proceed(() -> {})) {
      return Optional.empty();
    }
    progress = readWindow(progress);
    if (progress.from() == progress.until() && settled > progress.from()) {
      progress =
          readWindow(new Progress(progress.start(), progress.from(), settled, List.of(), awaited));
    }
    return Optional.of(Run.instant(progress.from()));
  }

  /** Returns the window as it was if the time ran out, and otherwise the empty one at its end. */
  private Progress readWindow(Progress window) {
    if (window.from() == window.until()) {
      return window;
    }
    String quoted = run.database().flavor().quote(column);
    boolean done =
        run.read(
            table,
            Filter.of(
                quoted + " >= ? AND " + quoted + " < ?",
                bound(window.from()),
                bound(window.until())),
            order(table, column),
            window.after(),
            this::emit,
            place ->
                run.save(
                    step,
                    table(),
                    new Progress(
                        window.start(), window.from(), window.until(), place, window.awaited())));
    if (!done) {
      return window;
    }
    Progress next =
        new Progress(window.start(), window.until(), window.until(), List.of(), window.awaited());
    run.save(step, table(), next);
    return next;
  }

  /** The earliest timestamp that a write from this time on can leave in the column. */
  private long floor(long micros) {
    LocalDateTime local = LocalDateTime.ofInstant(Run.instant(micros), zone);
    ZoneOffsetTransition clocksGoBack = zone.getRules().getTransition(local);
    if (clocksGoBack != null) {
      return Run.micros(clocksGoBack.getDateTimeAfter().atZone(zone).toInstant());
    }
    return micros - Math.floorMod(micros, MICROS_PER_DIGIT[type.precision()]);
  }

  private Object bound(long micros) {
    Instant time = Run.instant(micros);
    return type.kind() == Kind.INSTANT ? time : LocalDateTime.ofInstant(time, zone);
  }

  private void emit(Row row) {
    Object timestamp = Objects.requireNonNull(row.value(column));
    Instant time =
        timestamp instanceof LocalDateTime local
            ? local.atZone(zone).toInstant()
            : (Instant) timestamp;
    Position position = new Position(null, Run.micros(time), 0, 0, Position.UNKNOWN, 0);
    new CapturedRow("a polled row", table(), table.schema(), position, Operation.UPDATE, null, row)
        .emit(run.sink());
  }

  private InvalidSetting unfit(String why) {
    return new InvalidSetting("Cannot poll %s: %s".formatted(table.table(), why));
  }
}
