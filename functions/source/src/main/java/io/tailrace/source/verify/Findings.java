package io.tailrace.source.verify;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers one table's result. */
final class Findings {
  private static final int MOST_PROBLEMS = 10;

  private final int mostListed;
  private final Map<Difference.Kind, Long> counts = new EnumMap<>(Difference.Kind.class);
  private final List<Difference> listed = new ArrayList<>();
  private final Set<String> problems = new LinkedHashSet<>();
  private long sourceRows;
  private long copyRows;
  private long changing;
  private long repaired;
  private long settled;
  private long otherRows;
  private final List<String> reshaped = new ArrayList<>();

  Findings(int mostListed) {
    this.mostListed = mostListed;
  }

  void counted(TableDiff diff) {
    counted(diff.sourceRows(), diff.copyRows());
  }

  void counted(long inSource, long inCopy) {
    sourceRows += inSource;
    copyRows += inCopy;
  }

  void otherRows(long rows) {
    otherRows = rows;
  }

  void reshaped(List<String> differences) {
    reshaped.addAll(differences);
  }

  void settled(long records) {
    settled += records;
  }

  int roomInList() {
    return mostListed - listed.size();
  }

  /** How many rows differ, whether or not they have been repaired. */
  long found() {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  /** Whether all that was read so far was judged, and is equal or has been made so. */
  boolean isClean() {
    return result("", List.of()).passed();
  }

  void add(Difference difference) {
    counts.merge(difference.kind(), difference.rows(), Long::sum);
    if (listed.size() < mostListed) {
      listed.add(difference);
    }
  }

  void changing() {
    changing++;
  }

  void repaired(long rows) {
    repaired += rows;
  }

  void problem(@Nullable String why) {
    if (problems.size() < MOST_PROBLEMS) {
      // Nothing is set aside here, so there is nothing to replay.
      problems.add(String.valueOf(why).replace("`tailrace replay`", "this again"));
    }
  }

  TableResult result(String table, List<String> sources) {
    // The shorter first, which puts whole numbers in their order.
    listed.sort(
        Comparator.comparing(
            difference -> difference.key().toString(),
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder())));
    return new TableResult(
        table,
        sources,
        sourceRows,
        copyRows,
        otherRows,
        counts.getOrDefault(Difference.Kind.MISSING, 0L),
        counts.getOrDefault(Difference.Kind.EXTRA, 0L),
        counts.getOrDefault(Difference.Kind.DIFFERENT, 0L),
        changing,
        repaired,
        settled,
        List.copyOf(reshaped),
        listed,
        List.copyOf(problems));
  }
}
