package io.tailrace.reports.analyze;

import io.tailrace.reports.analyze.Analysis.Period;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Counts changes by source time, in periods that lengthen as the input's span grows. */
final class Timeline {
  private static final int MOST_PERIODS = 40;
  private static final long MICROS = 1_000_000;

  /** Each divides the next, so periods merge whole. Past a day, the length doubles. */
  private static final List<Long> LENGTHS =
      List.of(1L, 5L, 15L, 60L, 300L, 900L, 3600L, 21_600L, 86_400L);

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private NavigableMap<Long, Long> counts = new TreeMap<>();
  private long seconds = 1;

  static String text(long epochMicros) {
    return TIME.format(Instant.ofEpochSecond(Math.floorDiv(epochMicros, MICROS)));
  }

  void add(long epochMicros) {
    counts.merge(startOf(Math.floorDiv(epochMicros, MICROS)), 1L, Long::sum);
    while ((counts.lastKey() - counts.firstKey()) / seconds >= MOST_PERIODS) {
      seconds = LENGTHS.stream().filter(next -> next > seconds).findFirst().orElse(2 * seconds);
      NavigableMap<Long, Long> finer = counts;
      counts = new TreeMap<>();
      finer.forEach((start, count) -> counts.merge(startOf(start), count, Long::sum));
    }
  }

  List<Period> periods() {
    List<Period> periods = new ArrayList<>();
    if (!counts.isEmpty()) {
      for (long start = counts.firstKey(); start <= counts.lastKey(); start += seconds) {
        periods.add(new Period(text(start * MICROS), counts.getOrDefault(start, 0L)));
      }
    }
    return periods;
  }

  private long startOf(long epochSecond) {
    return Math.floorDiv(epochSecond, seconds) * seconds;
  }
}
