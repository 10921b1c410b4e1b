package io.tailrace.reports.spectrum;

import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;

/** What a view holds at one moment. A day's queries are fetched only when they are asked for. */
public final class Reading {
  public static final Reading NONE = new Reading(Map.of(), Reading::noDay, List.of());

  /** How long the views remember. A longer gap between two scans may hide forgotten ones. */
  private static final int DAYS_REMEMBERED = 7;

  private final NavigableMap<LocalDate, Day.Extent> extents;
  private final Function<LocalDate, Day> days;
  private final List<String> notes;

  Reading(Map<LocalDate, Day.Extent> extents, Function<LocalDate, Day> days, List<String> notes) {
    this.extents = new TreeMap<>(extents);
    this.days = days;
    this.notes = notes;
    for (LocalDate date : extents.keySet()) {
      LocalDate next = this.extents.higherKey(date);
      if (next != null && !next.isAfter(date.plusDays(DAYS_REMEMBERED))) {
        date.datesUntil(next).forEach(quiet -> this.extents.putIfAbsent(quiet, Day.Extent.EMPTY));
      }
    }
  }

  /** The days that it speaks for, those without a scan among them. */
  NavigableMap<LocalDate, Day.Extent> extents() {
    return extents;
  }

  Day day(LocalDate date) {
    return Day.Extent.EMPTY.equals(extents.get(date)) ? noDay(date) : days.apply(date);
  }

  /** What a reader of the report should know about these figures. */
  List<String> notes() {
    return notes;
  }

  private static Day noDay(LocalDate date) {
    return new Day(date, ScanView.SVCS, List.of());
  }
}
