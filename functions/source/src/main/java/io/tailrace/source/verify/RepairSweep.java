package io.tailrace.source.verify;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Optional;
import java.util.function.Predicate;
import io.tailrace.engine.Deadline;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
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
  /** No further page is begun under a lock that the stream has been kept from for so long. */
  private static final Duration LONGEST_LOCK = Duration.ofMillis(200);

  /** A read of the copy may be queued behind someone's DDL, which waits for our writes in turn. */
  private static final Duration LONGEST_READ = Duration.ofSeconds(1);

  /** The stream changes a few rows before they are read back. So many more have another cause. */
  private static final int MOST_WRONG = 200;

  private final TableWalk walk;
  private final TablePair pair;
  private final Findings findings;
  private final Repairer repairer;

  /** Committed, and yet to be read back. */
  private final Queue<Page> unread = new ArrayDeque<>();

  /** Those that still differ, perhaps only because the table has grown. */
  private final List<Flaw> wrong = new ArrayList<>();

  /** The reads that go on while the destination writes, and the changes of the next page. */
  private CompletableFuture<Optional<List<Routed>>> reading =
      CompletableFuture.completedFuture(Optional.empty());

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
    Page page = new Page(from, Pages.MOST_ROWS, rows);
    try {
      while (page != null && wrong.size() < MOST_WRONG) {
        pair.sides().pace().await();
        List<Page> written = new Turn(page).write();
        if (written.isEmpty()) {
          page = page.smaller();
        }
        for (Page done : written) {
          findings.counted(done.sourceRows, done.copyRows);
          done.flaws.forEach(flaw -> findings.add(pair.difference(flaw.trace(), List.of())));
          unread.add(done);
          place = done.range.next();
          page = done.following();
        }
      }
    } finally {
      while (!unread.isEmpty()) {
        readBackOne();
      }
    }
    Pages<Flaw> again = Pages.ofRows(Flaw::trace, repairer::mendKeys);
    wrong.forEach(again::add);
    again.flush();
    return place;
  }

  private void readBackOne() {
    Page page = unread.poll();
    if (page != null) {
      wrong.addAll(repairer.readBack(page.flaws, page.digests));
    }
  }

  /** The pages that are written under one lock. Each is read while the one before is written. */
  private final class Turn {
    private final Page first;
    private final List<Page> written = new ArrayList<>();
    private Deadline end = Deadline.NONE;
    private @Nullable Page next;

    Turn(Page first) {
      this.first = first;
    }

    /** Returns the pages that were committed, which are none if a row or a page was refused. */
    List<Page> write() {
      try {
        pair.sides().repairs().write(repairer.target(), this::begin, this::goOn);
        return written;
      } catch (Refusal refused) {
        return List.of();
      } finally {
        Threads.await(reading);
      }
    }

    private List<Routed> begin() {
      end = Deadline.after(LONGEST_LOCK);
      Threads.await(reading);
      List<Routed> changes = first.compare();
      written.clear();
      written.add(first);
      readAfter(first);
      return changes;
    }

    private void goOn(Predicate<List<Routed>> writer) {
      for (Page page = next; page != null; page = next) {
        Optional<List<Routed>> changes =
            reading
                .exceptionally(thrownAfterTheCommit -> Optional.empty())
                .completeOnTimeout(Optional.empty(), LONGEST_READ.toMillis(), MILLISECONDS)
                .join();
        if (changes.isEmpty()) {
          return;
        }
        readAfter(page);
        if (!writer.test(changes.get())) {
          return;
        }
        written.add(page);
      }
    }

    private void readAfter(Page page) {
      next = end.remaining().isNegative() ? null : page.following();
      Optional<Page> wanted = Optional.ofNullable(next);
      reading =
          Threads.supply(
              "verify",
              () -> {
                readBackOne();
                try {
                  return wanted.map(Page::compare);
                } catch (Refusal leftToTheNextTurn) {
                  return Optional.empty();
                }
              });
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
    private final int rowsLeftInSlice;
    private final List<Flaw> flaws = new ArrayList<>();
    private final Map<Long, Long> digests = new HashMap<>();
    private TableWalk.Range range = new TableWalk.Range(null);
    private int sourceRows;
    private int copyRows;
    private long bytes;

    Page(Place start, int mostRows, int rowsLeftInSlice) {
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

    /** It has room for rows that are twice as large as these. Null at the end of the slice. */
    @Nullable Page following() {
      Place place = range.next();
      int fitting = (int) Math.min(Pages.MOST_ROWS, 1 + rows * Pages.MOST_BYTES / (2 * bytes + 1));
      return place == null || rows == rowsLeftInSlice
          ? null
          : new Page(place, fitting, rowsLeftInSlice - rows);
    }

    /** Null unless a smaller page might pass. */
    @Nullable Page smaller() {
      return bytes > Pages.MOST_BYTES && rows > 1
          ? new Page(start, rows / 2, rowsLeftInSlice)
          : null;
    }
  }
}
