package io.tailrace.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The latest lists of columns that a source table's whole rows have had, oldest first. */
public record ColumnLayouts(List<Period> periods) {
  public static final ColumnLayouts NONE = new ColumnLayouts(List.of());

  private static final int MOST_PERIODS = 8;

  /**
   * A time in which the columns stayed the same.
   *
   * @param since the {@link FirstSight#time} of its earliest row
   */
  public record Period(long since, List<String> names) {}

  public static ColumnLayouts of(FirstSight sight, Schema whole) {
    return new ColumnLayouts(List.of(new Period(sight.time(), whole.names())));
  }

  /** Of two periods that start at once, the one that was seen later is taken to follow. */
  public ColumnLayouts with(ColumnLayouts later) {
    List<Period> all = new ArrayList<>();
    for (Period period :
        Stream.concat(periods.stream(), later.periods.stream())
            .distinct()
            .sorted(Comparator.comparingLong(Period::since))
            .toList()) {
      if (all.isEmpty() || !all.get(all.size() - 1).names().equals(period.names())) {
        all.add(period);
      }
    }
    return new ColumnLayouts(
        List.copyOf(all.subList(Math.max(0, all.size() - MOST_PERIODS), all.size())));
  }

  /** The columns that rows had just before this one, unless rows have had its own already. */
  public Optional<List<String>> replacedBy(FirstSight sight, List<String> names) {
    return periods.stream().anyMatch(period -> period.names().equals(names))
        ? Optional.empty()
        : periods.stream()
            .filter(period -> period.since() <= sight.time())
            .reduce((earlier, later) -> later)
            .map(Period::names);
  }
}
