package io.tailrace.source.verify;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.tailrace.concurrent.Threads;
import io.tailrace.engine.Deadline;
import io.tailrace.model.Refusal;
import io.tailrace.rules.Routed;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.source.verify.Repairer.Flaw;
import io.tailrace.source.verify.TableWalk.Place;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Mends a slice in which most rows differ, as they do after a new column. It compares each page
 * while the table is locked, so the source is read once and not twice. A page that is at all
 * unusual is left to a {@link TableCheck}.
 */
final class RepairSweep {
  /** Once the stream has been locked out for so long, no further page is begun. */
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
  private final Queue<SweptPage> unread = new ArrayDeque<>();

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
    SweptPage page = new SweptPage(walk, repairer, from, Pages.MOST_ROWS, rows);
    try {
      while (page != null && wrong.size() < MOST_WRONG) {
        pair.sides().pace().await();
        List<SweptPage> written = new LockedPages(page).write();
        if (written.isEmpty()) {
          page = page.smaller();
        }
        for (SweptPage done : written) {
          done.addTo(findings);
          unread.add(done);
          place = done.next();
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
    SweptPage page = unread.poll();
    if (page != null) {
      wrong.addAll(page.readBack());
    }
  }

  /** The pages that are written under one lock. Each is read while the one before is written. */
  private final class LockedPages {
    private final SweptPage first;
    private final List<SweptPage> written = new ArrayList<>();
    private Deadline end = Deadline.NONE;
    private @Nullable SweptPage next;

    LockedPages(SweptPage first) {
      this.first = first;
    }

    /** Returns the pages that were committed, which are none if a row or a page was refused. */
    List<SweptPage> write() {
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
      for (SweptPage page = next; page != null; page = next) {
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

    private void readAfter(SweptPage page) {
      next = end.remaining().isNegative() ? null : page.following();
      Optional<SweptPage> wanted = Optional.ofNullable(next);
      reading =
          Threads.supply(
              "verify",
              () -> {
                readBackOne();
                try {
                  return wanted.map(SweptPage::compare);
                } catch (Refusal readAgainUnderTheNextLock) {
                  return Optional.empty();
                }
              });
    }
  }
}
