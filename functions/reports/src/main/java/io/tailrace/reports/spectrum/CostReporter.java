package io.tailrace.reports.spectrum;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes reports from one reading of a view.
 *
 * @param budget USD a month, or null
 * @param priceNotes why the tariff is what it is, where that needs saying
 */
public record CostReporter(
    Reading reading,
    Tariff tariff,
    @Nullable BigDecimal budget,
    List<String> priceNotes,
    LocalDate today) {

  /** All that the reading holds. */
  public CostReport ofReading() {
    return report(reading.extents().keySet().stream().map(reading::day));
  }

  public CostReport ofReading(YearMonth month) {
    return report(dates(month).filter(reading.extents()::containsKey).map(reading::day));
  }

  /** The month in which the reading ends. */
  public YearMonth lastMonth() {
    return YearMonth.from(reading.extents().isEmpty() ? today : reading.extents().lastKey());
  }

  /** Whether the reading has nothing to say of this month or any before it. */
  public boolean startsAfter(YearMonth month) {
    return reading.extents().headMap(month.atEndOfMonth(), true).isEmpty();
  }

  public CostReport ofArchive(Archive archive, YearMonth month) {
    return report(dates(month).map(archive::read).flatMap(Optional::stream));
  }

  /** Leaves out today, whose figures are still growing. */
  public CostReport ofFinishedDays(Archive archive, YearMonth month) {
    return report(dates(month).filter(today::isAfter).map(archive::read).flatMap(Optional::stream));
  }

  private CostReport report(Stream<Day> days) {
    Ledger ledger = new Ledger(tariff);
    days.forEachOrdered(ledger::add);
    List<String> notes = new ArrayList<>(priceNotes);
    notes.addAll(reading.notes());
    return ledger.report(today, budget, notes);
  }

  private static Stream<LocalDate> dates(YearMonth month) {
    return month.atDay(1).datesUntil(month.plusMonths(1).atDay(1));
  }
}
