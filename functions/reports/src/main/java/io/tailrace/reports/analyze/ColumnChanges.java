package io.tailrace.reports.analyze;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.Row;
import io.tailrace.model.ValueText;
import io.tailrace.reports.analyze.Analysis.ColumnSummary;
import io.tailrace.reports.analyze.FrequentItems.Counted;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which columns the updates of one table change. */
final class ColumnChanges {
  private static final int MOST_COMBINATIONS = 500;
  private static final double SHARE_WORTH_A_RULE = 0.1;
  private static final double SHARE_WORTH_A_COLUMN = 0.01;

  /** For times that come as numbers or untyped text. */
  private static final Pattern NAMED_LIKE_A_CLOCK =
      Pattern.compile(
          "[a-z]At$|(?i:_at$|_ts$|timestamp|heartbeat|keep_?alive|(^|_)ping(_|$)"
              + "|last_?(seen|ping|poll|activ|access|login|touch|update|modif)(?!.*by$))");

  private static final class ColumnCounts {
    private long changed;
    private long alone;
    private long replaced;
    private boolean clock;

    /** A time that is mostly set once, such as {@code shipped_at}, is news and no keep-alive. */
    boolean isKeepAlive() {
      return clock && replaced * 2 > changed;
    }
  }

  private final Map<String, ColumnCounts> countsByColumn = new LinkedHashMap<>();
  private final FrequentItems<List<String>, List<String>> combinations =
      new FrequentItems<>(MOST_COMBINATIONS);
  private long compared;
  private long changingNothing;
  private long changingOne;

  /** Whether each new value has an old one. An unsent new value is an unchanged one. */
  static boolean comparable(@Nullable Row before, Row after) {
    if (before == null) {
      return false;
    }
    List<Column> columns = after.schema().columns();
    for (int i = 0; i < columns.size(); i++) {
      if (Row.isSent(after.value(i)) && !Row.isSent(before.value(columns.get(i).name()))) {
        return false;
      }
    }
    return true;
  }

  /** Counts an update whose rows are {@link #comparable}. */
  void add(Row before, Row after) {
    List<String> changed = new ArrayList<>();
    for (Column column : after.schema().columns()) {
      compare(column, before, after, changed);
    }
    for (Column column : before.schema().columns()) {
      if (after.schema().indexOf(column.name()) < 0) {
        compare(column, before, after, changed);
      }
    }
    compared++;
    if (changed.isEmpty()) {
      changingNothing++;
      return;
    }
    if (changed.size() == 1) {
      changingOne++;
      countsOf(changed.get(0)).alone++;
    }
    combinations.add(changed, () -> changed);
  }

  private void compare(Column column, Row before, Row after, List<String> changed) {
    Object old = before.value(column.name());
    Object now = after.value(column.name());
    if (!Row.isSent(old) || !Row.isSent(now) || same(old, now)) {
      return;
    }
    changed.add(column.name());
    ColumnCounts counts = countsOf(column.name());
    if (counts.changed++ == 0) {
      Kind kind = column.type().kind();
      counts.clock =
          kind == Kind.DATETIME
              || kind == Kind.INSTANT
              || NAMED_LIKE_A_CLOCK.matcher(column.name()).find();
    }
    counts.replaced += old != null && now != null ? 1 : 0;
  }

  private static boolean same(@Nullable Object old, @Nullable Object now) {
    return Objects.deepEquals(old, now)
        || (old != null
            && now != null
            && ValueText.canonical(old).equals(ValueText.canonical(now)));
  }

  private ColumnCounts countsOf(String column) {
    return countsByColumn.computeIfAbsent(column, name -> new ColumnCounts());
  }

  long compared() {
    return compared;
  }

  long changingNothing() {
    return changingNothing;
  }

  long changingOne() {
    return changingOne;
  }

  List<ColumnSummary> mostChangedFirst() {
    return countsByColumn.entrySet().stream()
        .map(
            each ->
                new ColumnSummary(each.getKey(), each.getValue().changed, each.getValue().alone))
        .sorted(Comparator.comparingLong(ColumnSummary::changed).reversed())
        .toList();
  }

  /**
   * Columns to ignore, and how many updates change no others. Only keep-alives qualify. A balance
   * or a status often changes alone as well, and ignoring it would make the copy wrong.
   */
  Optional<Counted<List<String>>> worthIgnoring(List<String> key, List<String> alreadyIgnored) {
    List<Counted<List<String>>> seen = combinations.mostFrequentFirst();
    Set<String> columns = new LinkedHashSet<>(alreadyIgnored);
    for (Counted<List<String>> combination : seen) {
      boolean onlyKeepAlives =
          combination.item().stream()
              .allMatch(
                  name ->
                      columns.contains(name)
                          || (countsOf(name).isKeepAlive() && !key.contains(name)));
      if (onlyKeepAlives && combination.count() >= SHARE_WORTH_A_COLUMN * compared) {
        columns.addAll(combination.item());
      }
    }
    long spared = within(seen, columns);
    long gain = spared - within(seen, Set.copyOf(alreadyIgnored));
    return gain > 1 && gain >= SHARE_WORTH_A_RULE * compared
        ? Optional.of(new Counted<>(List.copyOf(columns), spared + changingNothing))
        : Optional.empty();
  }

  private static long within(List<Counted<List<String>>> seen, Set<String> columns) {
    return seen.stream()
        .filter(combination -> columns.containsAll(combination.item()))
        .mapToLong(Counted::count)
        .sum();
  }
}
