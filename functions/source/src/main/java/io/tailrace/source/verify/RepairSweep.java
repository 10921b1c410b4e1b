package io.tailrace.source.verify;

import io.tailrace.concurrent.Threads;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.rules.Routed;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.source.verify.Repairer.Flaw;
import io.tailrace.source.verify.TableWalk.Place;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Mends a slice in which most rows differ, as they do after a new column. It compares each page
 * while the table is locked, so the source is read once and not twice. A page that is at all
 * unusual is left to a {@link TableCheck}.
 */
final class RepairSweep {
  private final TableWalk walk;
  private final TablePair pair;
  private final Findings findings;
  private final Repairer repairer;

  /** What a page's read-back needs. The page's own rows are not held meanwhile. */
  private record Written(List<Flaw> flaws, Map<Long, Long> digests) {}

  /** Written, and yet to be read back. */
  private @Nullable Written unread;

  /** Those that still differ, perhaps only because the table has grown. They end the slice. */
  private final List<Flaw> wrong = new ArrayList<>();

  private CompletableFuture<Void> readingBack = CompletableFuture.completedFuture(null);

  RepairSweep(TableWalk walk, Findings findings) {
    this.walk = walk;
    this.findings = findings;
    pair = walk.pair();
    repairer = new Repairer(pair, findings);
  }

  /** Only in a mirror is no change in flight worth waiting for. */
  static boolean suits(TableWalk walk, Place place) {
    return walk.isPossible()
        && walk.readsRanges(place)
        && walk.pair().table().mode() == Mode.MIRROR;
  }

  /** Mends up to so many rows, and returns where the walk goes on, or null if it is at its end. */
  @Nullable Place mend(Place from, int rows) {
    Place place = from;
    int left = rows;
    int pageRows = Pages.MOST_ROWS;
    try {
      while (place != null && left > 0 && pageRows > 0 && wrong.isEmpty()) {
        pair.sides().pace().await();
        Page page = new Page(place, Math.min(left, pageRows));
        if (write(page)) {
          place = page.range.next();
          left -= page.rows;
          pageRows = page.rowsThatFit();
        } else {
          pageRows = page.bytes() > Pages.MOST_BYTES ? page.rows / 2 : 0;
        }
      }
    } finally {
      readBack();
    }
    repairer.mendKeys(wrong);
    return place;
  }

  /** While the destination writes this page, the one before is read back. */
  private boolean write(Page page) {
    Supplier<List<Routed>> compared =
        () -> {
          Threads.await(readingBack);
          List<Routed> changes = page.compare();
          readingBack = Threads.start("verify", this::readBack);
          return changes;
        };
    try {
      pair.sides().repairs().write(repairer.target(), compared);
    } catch (Refusal refused) {
      return false;
    } finally {
      Threads.await(readingBack);
    }
    findings.counted(page.source.rows.size(), page.copy.rows.size());
    page.flaws.forEach(flaw -> findings.add(pair.difference(flaw.trace(), List.of())));
    unread = new Written(page.flaws, page.written);
    return true;
  }

  private void readBack() {
    if (unread != null) {
      wrong.addAll(repairer.readBack(unread.flaws(), unread.digests()));
      unread = null;
    }
  }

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

  /** What the last comparison of one page found. A write that is tried again compares again. */
  private final class Page {
    private final Place start;
    private final int rows;
    private final List<Flaw> flaws = new ArrayList<>();
    private final Map<Long, Long> written = new HashMap<>();
    private Side source = new Side();
    private Side copy = new Side();
    private TableWalk.Range range = new TableWalk.Range(null);

    Page(Place start, int rows) {
      this.start = start;
      this.rows = rows;
    }

    List<Routed> compare() {
      source = new Side();
      copy = new Side();
      range = walk.readRange(start, rows, source::add, copy::add, () -> {});
      source.rows.values().removeIf(row -> range.isBeyond(row.trace()));
      copy.rows.values().removeIf(row -> range.isBeyond(row.trace()));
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
      return repairer.changes(flaws, source.rows, written);
    }

    long bytes() {
      return Math.max(source.bytes, copy.bytes);
    }

    /** For the next page, with room for rows that are twice as large as these. */
    int rowsThatFit() {
      return (int) Math.min(Pages.MOST_ROWS, 1 + rows * Pages.MOST_BYTES / (2 * bytes() + 1));
    }
  }
}
