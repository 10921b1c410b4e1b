package io.tailrace.source.verify;

import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.rules.Routed;
import io.tailrace.source.verify.Repairer.Flaw;
import io.tailrace.source.verify.TableWalk.Place;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link RepairSweep} last found in one page. A write that is tried again compares again.
 */
final class SweptPage {
  /** One side's rows in a page, by the id of their key. */
  private static final class Side {
    private final Map<Long, Sighting> rows = new LinkedHashMap<>();
    private long bytes;

    void add(Sighting row) {
      bytes += row.trace().size();
      if (bytes > Pages.MOST_BYTES || rows.put(row.trace().id(), row) != null) {
        throw new Refusal(Reason.REFUSED, "a page is too large, or has one key twice.");
      }
    }
  }

  private final TableWalk walk;
  private final Repairer repairer;
  private final Place start;
  private final int rows;
  private final int rowsLeftInSlice;
  private final List<Flaw> flaws = new ArrayList<>();
  private final Map<Long, Long> digests = new HashMap<>();
  private TableWalk.Range range = new TableWalk.Range(null);
  private int sourceRows;
  private int copyRows;
  private long bytes;

  SweptPage(TableWalk walk, Repairer repairer, Place start, int mostRows, int rowsLeftInSlice) {
    this.walk = walk;
    this.repairer = repairer;
    this.start = start;
    this.rowsLeftInSlice = rowsLeftInSlice;
    rows = Math.min(mostRows, rowsLeftInSlice);
  }

  List<Routed> compare() {
    Side source = new Side();
    Side copy = new Side();
    try {
      range = walk.readRange(start, rows, source::add, copy::add, () -> {});
    } finally {
      bytes = Math.max(source.bytes, copy.bytes);
    }
    source.rows.values().removeIf(row -> range.isBeyond(row.trace()));
    copy.rows.values().removeIf(row -> range.isBeyond(row.trace()));
    sourceRows = source.rows.size();
    copyRows = copy.rows.size();
    flaws.clear();
    source.rows.forEach(
        (id, wanted) -> {
          Sighting stored = copy.rows.get(id);
          Trace both = stored == null ? wanted.trace() : wanted.trace().plus(stored.trace());
          if (both.differs()) {
            flaws.add(new Flaw(both, null));
          }
        });
    copy.rows.forEach(
        (id, stored) -> {
          if (!source.rows.containsKey(id)) {
            flaws.add(new Flaw(stored.trace(), stored.row()));
          }
        });
    return repairer.changes(flaws, source.rows, digests);
  }

  void addTo(Findings findings) {
    findings.counted(sourceRows, copyRows);
    flaws.forEach(flaw -> findings.add(walk.pair().difference(flaw.trace(), List.of())));
  }

  /** Returns the keys that do not hold what was written. */
  List<Flaw> readBack() {
    return repairer.readBack(flaws, digests);
  }

  /** Where the walk goes on, or null at its end. */
  @Nullable Place next() {
    return range.next();
  }

  /** It has room for rows that are twice as large as these. Null at the end of the slice. */
  @Nullable SweptPage following() {
    Place place = range.next();
    int fitting = (int) Math.min(Pages.MOST_ROWS, 1 + rows * Pages.MOST_BYTES / (2 * bytes + 1));
    return place == null || rows == rowsLeftInSlice
        ? null
        : new SweptPage(walk, repairer, place, fitting, rowsLeftInSlice - rows);
  }

  /** Null unless a smaller page might pass. */
  @Nullable SweptPage smaller() {
    return bytes > Pages.MOST_BYTES && rows > 1
        ? new SweptPage(walk, repairer, start, rows / 2, rowsLeftInSlice)
        : null;
  }
}
