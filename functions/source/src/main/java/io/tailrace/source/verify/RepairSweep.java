package io.tailrace.source.verify;

import io.tailrace.concurrent.Threads;
import io.tailrace.engine.Repairs.Fresh;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.rules.Routed;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.source.verify.Repairer.Flaw;
import io.tailrace.source.verify.TableWalk.Place;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Mends a slice in which most rows differ, as they do after a new column. It compares each page
 * while the table is locked, so the source is read once, and only the columns that differ are
 * written. A page that is at all unusual is left to a {@link TableCheck}.
 */
final class RepairSweep {
  private final TableWalk walk;
  private final TablePair pair;
  private final Findings findings;
  private final Repairer repairer;

  /** Written, and yet to be read back. */
  private List<Flaw> unread = List.of();

  /** Those that still differ, perhaps only because the table has grown. They end the slice. */
  private final List<Flaw> wrong = new ArrayList<>();

  private CompletableFuture<Void> readingBack = CompletableFuture.completedFuture(null);

  RepairSweep(TableWalk walk, Findings findings) {
    this.walk = walk;
    this.findings = findings;
    pair = walk.pair();
    repairer = new Repairer(pair, findings);
  }

  /** Each key must have one row, and no change in flight may be worth waiting for. */
  static boolean suits(TableWalk walk, Place place) {
    return walk.isPossible()
        && walk.readsRanges(place)
        && walk.pair().feeds().get(0).definitions().size() == 1
        && walk.pair().table().mode() == Mode.MIRROR;
  }

  /** Mends up to so many rows, and returns where the walk goes on, or null if it is at its end. */
  @Nullable Place mend(Place from, int rows) {
    Place place = from;
    int left = rows;
    while (place != null && left > 0 && wrong.isEmpty()) {
      pair.sides().pace().await();
      Page page = new Page(place, Math.min(left, Pages.MOST_ROWS));
      if (!write(page)) {
        break;
      }
      place = page.range.next();
      left -= page.rows;
    }
    readBack();
    repairer.mendKeys(wrong);
    return place;
  }

  /** While the destination writes this page, the one before is read back. */
  private boolean write(Page page) {
    Supplier<Fresh> compared =
        () -> {
          Threads.await(readingBack);
          Fresh fresh = page.compare();
          readingBack = Threads.start("verify", this::readBack);
          return fresh;
        };
    try {
      pair.sides().repairs().write(repairer.target(), compared);
    } catch (Refusal leftToCheck) {
      return false;
    } finally {
      Threads.await(readingBack);
    }
    findings.counted(page.sourceRows, page.copyRows);
    page.differences.forEach(findings::add);
    unread = page.flaws;
    return true;
  }

  private void readBack() {
    Map<Long, Long> written = new HashMap<>();
    unread.forEach(flaw -> written.put(flaw.trace().id(), flaw.trace().source()));
    wrong.addAll(repairer.readBack(unread, written));
    unread = List.of();
  }

  /** One side's rows in a page, by the id of their key. */
  private static final class Side {
    private final Map<Long, Sighting> rows = new LinkedHashMap<>();
    private long bytes;

    void add(Sighting row) {
      bytes += row.trace().size();
      if (bytes > Pages.MOST_BYTES) {
        throw new Refusal(Reason.REFUSED, "a page of its rows is too large to hold.");
      }
      rows.put(row.trace().id(), row);
    }
  }

  /** What the last comparison of one page found. A write that is tried again compares again. */
  private final class Page {
    private final Place start;
    private final int rows;
    private final List<Flaw> flaws = new ArrayList<>();
    private final List<Difference> differences = new ArrayList<>();
    private TableWalk.Range range = new TableWalk.Range(null);
    private int sourceRows;
    private int copyRows;

    Page(Place start, int rows) {
      this.start = start;
      this.rows = rows;
    }

    Fresh compare() {
      Side source = new Side();
      Side copy = new Side();
      range =
          walk.readRange(
              start, rows, row -> (row.feed() == null ? copy : source).add(row), () -> {});
      source.rows.values().removeIf(row -> range.isBeyond(row.trace()));
      copy.rows.values().removeIf(row -> range.isBeyond(row.trace()));
      sourceRows = source.rows.size();
      copyRows = copy.rows.size();
      flaws.clear();
      differences.clear();
      List<Routed> changes = new ArrayList<>();
      Set<String> equal = new HashSet<>(pair.table().adopted() ? List.of() : pair.schema().names());
      source.rows.forEach(
          (id, wanted) -> {
            Sighting stored = copy.rows.remove(id);
            if (stored == null) {
              note(wanted.trace(), null, List.of());
              changes.add(repairer.upsert(wanted, Operation.SNAPSHOT));
            } else if (wanted.trace().source() != stored.trace().copy()) {
              List<String> columns = pair.differingColumns(List.of(wanted), List.of(stored));
              columns.forEach(equal::remove);
              note(wanted.trace().plus(stored.trace()), stored, columns);
              changes.add(repairer.upsert(wanted, Operation.UPDATE));
            }
          });
      for (Sighting extra : copy.rows.values()) {
        note(extra.trace(), extra, List.of());
        changes.add(repairer.delete(extra.row()));
      }
      return new Fresh(changes, equal);
    }

    private void note(Trace trace, @Nullable Sighting stored, List<String> columns) {
      flaws.add(new Flaw(trace, stored == null ? null : stored.row()));
      differences.add(pair.difference(trace, columns));
    }
  }
}
