package io.tailrace.source.verify;

import io.tailrace.engine.Repairs;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Position;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection;
import io.tailrace.model.Row;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Target;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Repairs the differences of one table. */
final class Repairer {

  private static final int TRIES = 3;

  /** A key that differs, with the copy's row if that is known. */
  record Flaw(Trace trace, @Nullable Row stored) {}

  private final Findings findings;
  private final Repairs repairs;
  private TablePair pair;
  private boolean refused;

  Repairer(TablePair pair, Findings findings) {
    this.pair = pair;
    this.findings = findings;
    repairs = pair.sides().repairs();
  }

  /** A row counts as repaired once the copy is seen to hold what was written. */
  void mendKeys(List<Flaw> flaws) {
    // An extra row may hold a unique value that a missing one needs.
    List<Flaw> left =
        flaws.stream().sorted(Comparator.comparing(flaw -> flaw.trace().source() != 0)).toList();
    refused = false;
    for (int tries = 0; !left.isEmpty() && !refused; tries++) {
      if (tries == TRIES) {
        findings.problem(
            "Some rows differ again as soon as they are repaired. Look for a trigger that changes them.");
        return;
      } else if (tries > 0) {
        // A value may have widened its column.
        pair = pair.afresh();
      }
      pair.sides().pace().await();
      Map<Long, Long> written = new HashMap<>();
      inPieces(
          left, piece -> repairs.write(target(), () -> changes(piece, readAgain(piece), written)));
      left = readBack(left, written);
    }
  }

  private Map<Long, Sighting> readAgain(List<Flaw> flaws) {
    Map<Long, Sighting> source = new HashMap<>();
    pair.findInSource(flaws.stream().map(Flaw::trace).toList())
        .forEach(
            (id, rows) -> {
              if (rows.size() > 1) {
                findings.problem(
                    "Several rows of the source share one key. Correct `key` in the rules.");
              }
              source.put(id, rows.get(0));
            });
    return source;
  }

  /**
   * What gives each key the source's row, or takes its row away.
   *
   * @param source read while the table was locked, by the id of the key
   * @param written gets the digest that each key should then hold
   */
  List<Routed> changes(List<Flaw> flaws, Map<Long, Sighting> source, Map<Long, Long> written) {
    List<Routed> changes = new ArrayList<>();
    for (Flaw flaw : flaws) {
      Sighting wanted = source.get(flaw.trace().id());
      written.put(flaw.trace().id(), wanted == null ? 0 : wanted.trace().source());
      if (wanted != null) {
        changes.add(upsert(wanted));
      } else if (flaw.stored() != null) {
        changes.add(delete(flaw.stored()));
      }
    }
    return changes;
  }

  /** Counts the keys that hold the digest that was written to them, and returns the others. */
  List<Flaw> readBack(List<Flaw> flaws, Map<Long, Long> written) {
    Map<Long, List<Sighting>> copy = pair.findInCopy(flaws.stream().map(Flaw::trace).toList());
    List<Flaw> wrong = new ArrayList<>();
    for (Flaw flaw : flaws) {
      List<Sighting> rows = copy.getOrDefault(flaw.trace().id(), List.of());
      long held = rows.stream().mapToLong(row -> row.trace().copy()).sum();
      if (!Objects.equals(written.get(flaw.trace().id()), held)) {
        wrong.add(new Flaw(flaw.trace(), rows.isEmpty() ? null : rows.get(0).row()));
      }
    }
    findings.repaired(flaws.size() - wrong.size());
    return wrong;
  }

  /** Adds or removes as many of each set of equal rows as the two sides' counts are apart. */
  void mendKeyless(Spool flaws) {
    flaws.sendTo(Pages.ofKeyless(this::mendKeyless));
  }

  private void mendKeyless(List<Trace> flaws) {
    Map<Long, Long> missing = new HashMap<>();
    Map<Long, Long> extra = new HashMap<>();
    for (Trace flaw : flaws) {
      long gap = flaw.source() - flaw.copy();
      (gap > 0 ? missing : extra).put(flaw.id(), Math.abs(gap));
      findings.add(pair.difference(flaw, List.of()));
      findings.repaired(Math.abs(gap));
    }
    take(
        extra,
        pair::scanCopy,
        rows -> {
          String number = OwnColumn.ROW.columnName();
          repairs.remove(target(), rows.stream().map(r -> (Long) r.row().value(number)).toList());
          return List.of();
        });
    take(
        missing,
        pair::scanSource,
        rows -> repairs.write(target(), () -> rows.stream().map(this::upsert).toList()));
  }

  private void take(
      Map<Long, Long> counts,
      Consumer<Consumer<Sighting>> scan,
      Function<List<Sighting>, List<Rejection>> write) {
    if (counts.isEmpty()) {
      return;
    }
    Pages<Sighting> pages =
        Pages.ofRows(Sighting::trace, page -> findings.repaired(-inPieces(page, write)));
    scan.accept(
        row -> {
          if (counts.computeIfPresent(row.trace().id(), (id, left) -> left > 0 ? left - 1 : null)
              != null) {
            pages.add(row);
          }
        });
    pages.flush();
  }

  /**
   * Halves a page that the table refuses, until only the rows at fault are left out. Counts those.
   */
  private <T> int inPieces(List<T> page, Function<List<T>, List<Rejection>> write) {
    try {
      List<Rejection> rejections = write.apply(page);
      rejections.forEach(rejection -> findings.problem(rejection.message()));
      refused |= !rejections.isEmpty();
      return rejections.size();
    } catch (Refusal refusal) {
      if (page.size() == 1) {
        findings.problem("Cannot repair all of it: " + refusal.getMessage());
        refused = true;
        return 1;
      }
      return inPieces(page.subList(0, page.size() / 2), write)
          + inPieces(page.subList(page.size() / 2, page.size()), write);
    }
  }

  private Routed upsert(Sighting row) {
    Target target = Objects.requireNonNull(row.feed()).target();
    Change change =
        new Change.Upsert(
            Feed.ORIGIN,
            target.source(),
            Position.NONE,
            Operation.SNAPSHOT,
            conform(row.row()),
            null);
    return new Routed(target, change, change);
  }

  private Routed delete(Row stored) {
    Change change =
        new Change.Delete(Feed.ORIGIN, target().source(), Position.NONE, conform(stored), null);
    return new Routed(target(), change, change);
  }

  private Row conform(Row row) {
    return ComparedColumn.conform(row, pair.columns(), pair.schema());
  }

  Target target() {
    return pair.feeds().get(0).target();
  }
}
