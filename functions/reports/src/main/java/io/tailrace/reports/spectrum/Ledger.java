package io.tailrace.reports.spectrum;

import io.tailrace.reports.spectrum.CostReport.DearQuery;
import io.tailrace.reports.spectrum.CostReport.Part;
import io.tailrace.reports.spectrum.CostReport.Projection;
import io.tailrace.reports.spectrum.CostReport.Saving;
import io.tailrace.reports.spectrum.CostReport.Total;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Adds up days one at a time, keeping only totals and the dearest queries. */
final class Ledger {
  private static final int DEAREST = 10;
  private static final Comparator<Query> CHEAPEST_FIRST =
      Comparator.comparingLong(Query::scannedBytes)
          .thenComparing(Comparator.comparingLong(Query::id).reversed());

  private record Finding(String table, Waste waste) {}

  private static final class Sum {
    private long queries;
    private long scanned;
    private long billed;
    private @Nullable Query last;

    /** A query's scans come one after another, and it is counted once. */
    @SuppressWarnings("ReferenceEquality")
    void add(Query query, long scannedBytes, long billedBytes) {
      queries += query == last ? 0 : 1;
      last = query;
      scanned += scannedBytes;
      billed += billedBytes;
    }
  }

  private final Tariff tariff;
  private final Sum all = new Sum();
  private final Sum minimumCharge = new Sum();
  private final Sum aborted = new Sum();
  private final NavigableMap<LocalDate, Sum> days = new TreeMap<>();
  private final Map<String, Sum> users = new HashMap<>();
  private final Map<String, Sum> tables = new HashMap<>();
  private final Map<Finding, Sum> findings = new HashMap<>();
  private final PriorityQueue<Query> dearest = new PriorityQueue<>(CHEAPEST_FIRST);

  Ledger(Tariff tariff) {
    this.tariff = tariff;
  }

  void add(Day day) {
    Sum ofDay = days.computeIfAbsent(day.date(), date -> new Sum());
    for (Query query : day.queries()) {
      long scanned = query.scannedBytes();
      long billed = query.billedBytes();
      all.add(query, scanned, billed);
      ofDay.add(query, scanned, billed);
      users.computeIfAbsent(query.user(), user -> new Sum()).add(query, scanned, billed);
      if (billed > Tariff.roundedUp(scanned)) {
        minimumCharge.add(query, scanned, billed - Tariff.roundedUp(scanned));
      }
      if (query.aborted()) {
        aborted.add(query, scanned, billed);
      }
      addScans(query);
      dearest.add(query);
      if (dearest.size() > DEAREST) {
        dearest.remove();
      }
    }
  }

  private void addScans(Query query) {
    long[] shares = query.billedShares();
    for (int i = 0; i < shares.length; i++) {
      Scan scan = query.scans().get(i);
      tables.computeIfAbsent(scan.table(), table -> new Sum()).add(query, scan.bytes(), shares[i]);
      for (Waste waste : Waste.values()) {
        // Reading less saves nothing on a scan that is already within the minimum.
        if (scan.bytes() > Tariff.MINIMUM && waste.affects(scan)) {
          findings
              .computeIfAbsent(new Finding(scan.table(), waste), finding -> new Sum())
              .add(query, scan.bytes(), shares[i]);
        }
      }
    }
  }

  CostReport report(LocalDate today, @Nullable BigDecimal budget, List<String> notes) {
    return new CostReport(
        tariff.cost(all.billed),
        tariff.usdPerTerabyte(),
        all.queries,
        all.scanned,
        all.billed / Tariff.MEGABYTE,
        days.isEmpty() ? null : days.firstKey(),
        days.isEmpty() ? null : days.lastKey(),
        days.isEmpty() ? null : projection(today, budget),
        new Part(minimumCharge.queries, tariff.cost(minimumCharge.billed)),
        new Part(aborted.queries, tariff.cost(aborted.billed)),
        withGaps(notes),
        days.entrySet().stream().map(this::total).toList(),
        dearestFirst(users),
        dearestFirst(tables),
        dearest.stream().sorted(CHEAPEST_FIRST.reversed()).map(this::dearQuery).toList(),
        savings());
  }

  /** Each day of the month without a record, and today if it is lower, counts as an average day. */
  private Projection projection(LocalDate today, @Nullable BigDecimal budget) {
    YearMonth month = YearMonth.from(days.lastKey());
    // A copy, since a view cannot be split at a today that lies before the month.
    NavigableMap<LocalDate, Sum> recorded = new TreeMap<>(days.tailMap(month.atDay(1)));
    Collection<Sum> finished = recorded.headMap(today).values();
    Collection<Sum> averaged = finished.isEmpty() ? recorded.values() : finished;
    BigDecimal average =
        billed(averaged).divide(BigDecimal.valueOf(averaged.size()), MathContext.DECIMAL128);
    BigDecimal projected =
        average
            .multiply(BigDecimal.valueOf(month.lengthOfMonth() - (long) recorded.size()))
            .add(billed(finished));
    for (Sum unfinished : recorded.tailMap(today).values()) {
      projected = projected.add(average.max(BigDecimal.valueOf(unfinished.billed)));
    }
    return new Projection(
        month.toString(),
        tariff.cost(billed(recorded.values())),
        tariff.cost(projected),
        averaged.size(),
        budget);
  }

  private static BigDecimal billed(Collection<Sum> sums) {
    return BigDecimal.valueOf(sums.stream().mapToLong(sum -> sum.billed).sum());
  }

  private List<String> withGaps(List<String> notes) {
    List<String> withGaps = new ArrayList<>(notes);
    for (LocalDate date : days.keySet()) {
      LocalDate next = days.higherKey(date);
      if (next != null && next.isAfter(date.plusDays(1))) {
        withGaps.add(
            "There is no record from %s to %s, so the totals leave out any scans made then."
                .formatted(date.plusDays(1), next.minusDays(1)));
      }
    }
    return withGaps;
  }

  private List<Total> dearestFirst(Map<String, Sum> sums) {
    return sums.entrySet().stream()
        .map(this::total)
        .sorted(Comparator.comparingLong(Total::billedBytes).reversed().thenComparing(Total::name))
        .toList();
  }

  private Total total(Map.Entry<?, Sum> entry) {
    Sum sum = entry.getValue();
    return new Total(
        entry.getKey().toString(), sum.queries, sum.scanned, sum.billed, tariff.cost(sum.billed));
  }

  private DearQuery dearQuery(Query query) {
    return new DearQuery(
        query.id(),
        Query.TIME.format(query.startTime()),
        query.user(),
        query.scans().stream().map(Scan::table).distinct().toList(),
        query.scannedBytes(),
        query.billedBytes(),
        tariff.cost(query.billedBytes()));
  }

  private List<Saving> savings() {
    List<Saving> savings = new ArrayList<>();
    findings.forEach(
        (finding, sum) ->
            savings.add(
                new Saving(
                    finding.table(),
                    finding.waste().cause(),
                    sum.queries,
                    sum.scanned,
                    sum.billed,
                    tariff.cost(sum.billed),
                    finding.waste().advice())));
    savings.sort(
        Comparator.comparingLong(Saving::billedBytes)
            .reversed()
            .thenComparing(Saving::table)
            .thenComparing(Saving::cause));
    return savings;
  }
}
