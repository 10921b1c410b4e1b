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

/** Repairs the confirmed differences of one table. */
record Repairer(TablePair pair, Repairs repairs, Findings findings) {
  /** A suspect that still differs, with the copy's row if it has one. */
  record Flaw(Trace trace, @Nullable Row stored) {}

  void mendKeys(List<Flaw> flaws) {
    // An extra row may hold a unique value that a missing one needs.
    List<Flaw> extraFirst =
        flaws.stream().sorted(Comparator.comparing(flaw -> flaw.trace().source() != 0)).toList();
    inPieces(extraFirst, piece -> repairs.write(target(), () -> freshChanges(piece)));
  }

  private List<Routed> freshChanges(List<Flaw> flaws) {
    Map<Long, List<Sighting>> fresh = pair.findInSource(flaws.stream().map(Flaw::trace).toList());
    List<Routed> changes = new ArrayList<>();
    for (Flaw flaw : flaws) {
      List<Sighting> rows = fresh.getOrDefault(flaw.trace().id(), List.of());
      if (rows.size() > 1) {
        findings.problem("Several rows of the source share one key. Correct `key` in the rules.");
      }
      if (!rows.isEmpty()) {
        changes.add(upsert(rows.get(0)));
      } else if (flaw.stored() != null) {
        Row row = ComparedColumn.conform(flaw.stored(), pair.columns(), pair.schema());
        Change delete = new Change.Delete(Feed.ORIGIN, target().source(), Position.NONE, row, null);
        changes.add(new Routed(target(), delete, delete));
      }
    }
    return changes;
  }

  /** Adds or removes as many of each set of equal rows as the two sides' counts are apart. */
  void mendKeyless(List<Trace> flaws) {
    Map<Long, Long> missing = new HashMap<>();
    Map<Long, Long> extra = new HashMap<>();
    for (Trace flaw : flaws) {
      long gap = flaw.source() - flaw.copy();
      (gap > 0 ? missing : extra).put(flaw.id(), Math.abs(gap));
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
    Pages<Sighting> pages = Pages.ofRows(Sighting::trace, page -> inPieces(page, write));
    scan.accept(
        row -> {
          if (counts.computeIfPresent(row.trace().id(), (id, left) -> left > 0 ? left - 1 : null)
              != null) {
            pages.add(row);
          }
        });
    pages.flush();
  }

  /** Halves a page that the table refuses, until only the rows at fault are left out. */
  private <T> void inPieces(List<T> page, Function<List<T>, List<Rejection>> write) {
    if (page.isEmpty()) {
      return;
    }
    try {
      List<Rejection> refused = write.apply(page);
      refused.forEach(rejection -> findings.problem(rejection.message()));
      findings.repaired(page.size() - refused.size());
    } catch (Refusal refusal) {
      if (page.size() == 1) {
        findings.problem("Cannot repair all of it: " + refusal.getMessage());
      } else {
        inPieces(page.subList(0, page.size() / 2), write);
        inPieces(page.subList(page.size() / 2, page.size()), write);
      }
    }
  }

  private Routed upsert(Sighting row) {
    Target target = Objects.requireNonNull(row.feed()).target();
    Row conformed = ComparedColumn.conform(row.row(), pair.columns(), pair.schema());
    Change change =
        new Change.Upsert(
            Feed.ORIGIN, target.source(), Position.NONE, Operation.SNAPSHOT, conformed, null);
    return new Routed(target, change, change);
  }

  private Target target() {
    return pair.feeds().get(0).target();
  }
}
