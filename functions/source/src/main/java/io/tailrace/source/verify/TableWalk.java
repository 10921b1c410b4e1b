package io.tailrace.source.verify;

import io.tailrace.concurrent.Threads;
import io.tailrace.model.Column;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection;
import io.tailrace.model.Row;
import io.tailrace.model.ValueText;
import io.tailrace.source.Filter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares a table a slice at a time, so that another run can go on where this one stops. A key
 * that is one integer sorts alike in every database, so a slice is then a range of keys on both
 * sides. Otherwise it pages through each source and looks the rows up in the copy, and then pages
 * through the copy for rows that no source has.
 */
record TableWalk(TablePair pair) {

  /**
   * Where a walk stands.
   *
   * @param part the place of the source being read. After the last of them comes the copy.
   * @param after the last key that was read, or none at the start of the part
   */
  record Place(int part, List<String> after) {
    static final Place START = new Place(0, List.of());
  }

  /** The keys that differ in one slice, and where the next begins, if there is one. */
  record Slice(TableDiff diff, @Nullable Place next) {}

  /**
   * The keys that both sides' pages cover.
   *
   * @param end the last of them, or null if neither side has more rows
   */
  record Range(@Nullable Long end) {
    boolean isBeyond(Trace trace) {
      String key = trace.key().get(0);
      return end != null && key != null && Long.parseLong(key) > end;
    }

    @Nullable Place next() {
      return end == null ? null : new Place(0, List.of(end.toString()));
    }
  }

  /** A place is stored, so it must not hold a key that the rules hide. */
  boolean isPossible() {
    return !pair.key().isEmpty()
        && pair.storedKey().stream().allMatch(column -> pair.copy().flavor().pagesBy(column.type()))
        && pair.feeds().stream().allMatch(this::pages);
  }

  private boolean pages(Feed feed) {
    return !pair.isAltered(feed)
        && orderOf(feed).stream()
            .allMatch(
                column ->
                    pair.sides().source().flavor().pagesBy(column.type())
                        && !feed.alters(column.name())
                        && !feed.rule().columnRules().excludes(column.name()));
  }

  private List<Column> orderOf(Feed feed) {
    List<String> names =
        feed.selection().key().isEmpty() ? pair.sourceKey(feed) : feed.selection().key();
    return feed.selection().columns(names);
  }

  /** Where no walk is possible, the one slice is the whole table. */
  Slice read(Place place, int rows) {
    if (!isPossible()) {
      return new Slice(TableDiff.of(pair), null);
    }
    if (!readsRanges(place)) {
      return readAndLookUp(place, rows);
    }
    List<Trace> source = new ArrayList<>();
    List<Trace> copy = new ArrayList<>();
    Range range =
        readRange(
            place,
            rows,
            row -> source.add(row.trace()),
            row -> copy.add(row.trace()),
            pair.sides().pace()::await);
    source.removeIf(range::isBeyond);
    copy.removeIf(range::isBeyond);
    return new Slice(TableDiff.of(source, copy), range.next());
  }

  boolean readsRanges(Place place) {
    return place.part() == 0 && pair.hasIntegerKey();
  }

  /**
   * Reads a page of each side at once, on a thread for each.
   *
   * @param pause runs after each row of the source
   */
  Range readRange(
      Place place, int rows, Consumer<Sighting> source, Consumer<Sighting> copy, Runnable pause) {
    List<String> lastKeys = Collections.synchronizedList(new ArrayList<>());
    CompletableFuture<Void> copyRead =
        Threads.start("verify", () -> lastKeys.addAll(readCopy(place, rows, copy)));
    try {
      lastKeys.addAll(readSource(place, rows, source, pause));
      Threads.await(copyRead);
    } finally {
      Threads.awaitEnd(copyRead);
    }
    return new Range(lastKeys.stream().map(Long::valueOf).min(Long::compare).orElse(null));
  }

  private Slice readAndLookUp(Place place, int rows) {
    try (Spool read = new Spool()) {
      boolean inSource = place.part() < pair.feeds().size();
      Consumer<Sighting> keep = row -> read.add(row.trace());
      List<String> last =
          inSource
              ? readSource(place, rows, keep, pair.sides().pace()::await)
              : readCopy(place, rows, keep);
      Spool suspects = new Spool();
      try {
        read.sendTo(Pages.ofRows(trace -> trace, page -> lookUp(page, inSource, suspects)));
      } catch (RuntimeException e) {
        suspects.close();
        throw e;
      }
      Place next =
          !last.isEmpty()
              ? new Place(place.part(), last)
              : inSource ? new Place(place.part() + 1, List.of()) : null;
      return new Slice(
          new TableDiff(inSource ? read.count() : 0, inSource ? 0 : read.count(), suspects), next);
    }
  }

  private void lookUp(List<Trace> page, boolean fromSource, Spool suspects) {
    pair.sides().pace().await();
    Map<Long, List<Sighting>> found = fromSource ? pair.findInCopy(page) : pair.findInSource(page);
    for (Trace trace : page) {
      Trace both =
          found.getOrDefault(trace.id(), List.of()).stream()
              .map(Sighting::trace)
              .reduce(trace, Trace::plus);
      if (fromSource ? both.differs() : both.source() == 0) {
        suspects.add(both);
      }
    }
  }

  /** Returns the last key, or none if no row follows. */
  private List<String> readSource(Place place, int rows, Consumer<Sighting> read, Runnable pause) {
    Sides sides = pair.sides();
    Feed feed = pair.feeds().get(place.part());
    List<Column> key = orderOf(feed);
    List<String> order = sides.source().flavor().quote(key);
    AtomicReference<Row> last = new AtomicReference<>();
    Consumer<Row> each = feed.routing(sides, pair.seeing(feed, read));
    long count =
        sides
            .source()
            .readPage(
                feed.selection(),
                Filter.after(sides.source().flavor(), key, place.after()),
                order,
                rows,
                each.andThen(last::set).andThen(row -> pause.run()));
    return count < rows ? List.of() : texts(last.get(), key.stream().map(Column::name).toList());
  }

  private List<String> readCopy(Place place, int rows, Consumer<Sighting> read) {
    List<String> order = pair.copy().flavor().quote(pair.storedKey());
    AtomicReference<Row> last = new AtomicReference<>();
    long count =
        pair.copy()
            .readPage(
                Filter.after(pair.copy().flavor(), pair.storedKey(), place.after()),
                order,
                rows,
                row -> {
                  last.set(row);
                  if (pair.copy().isOurs(row)) {
                    read.accept(pair.seeInCopy(row));
                  }
                });
    return count < rows
        ? List.of()
        : texts(last.get(), pair.key().stream().map(ComparedColumn::name).toList());
  }

  private static List<String> texts(@Nullable Row row, List<String> names) {
    List<String> texts = new ArrayList<>();
    for (String name : names) {
      Object value = Objects.requireNonNull(row).value(name);
      if (value == null) {
        throw new Refusal(
            Rejection.Reason.BAD_KEY,
            "its key %s holds NULL. Check `key` in the rules.".formatted(name));
      }
      texts.add(ValueText.of(value));
    }
    return texts;
  }
}
