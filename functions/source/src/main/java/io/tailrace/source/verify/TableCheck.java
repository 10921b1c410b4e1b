package io.tailrace.source.verify;

import io.tailrace.rules.TableRule.Mode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows one table's suspects from look to look, until each is cleared or confirmed. */
final class TableCheck implements AutoCloseable {
  private static final int LOOKS = 3;

  private final TablePair pair;
  private final Findings findings;
  private final @Nullable Repairer repairer;
  private final boolean mendsAtOnce;
  private Spool suspects;
  private int looks;

  /** Takes over the suspects of a diff. Only a keyed table can have a repairer. */
  TableCheck(TablePair pair, Findings findings, TableDiff diff, @Nullable Repairer repairer) {
    this.pair = pair;
    this.findings = findings;
    this.repairer = repairer;
    findings.counted(diff);
    suspects = diff.suspects();
    // A repair that overtakes a change in flight harms only a table that keeps its past.
    mendsAtOnce =
        repairer != null && (pair.table().mode() == Mode.MIRROR || !pair.copy().hasRows());
  }

  /** Follows the suspects of one table to the end. */
  static void run(TableCheck check, Duration settle) throws InterruptedException {
    try (check) {
      while (check.isOpen()) {
        if (check.deservesWait()) {
          Thread.sleep(settle.toMillis());
        }
        check.lookAgain();
      }
    }
  }

  boolean isOpen() {
    return suspects.count() > 0;
  }

  /** Whether the suspects may be changes in flight, which are worth waiting for. */
  boolean deservesWait() {
    return isOpen() && !mendsAtOnce;
  }

  void lookAgain() {
    looks++;
    try (Spool earlier = suspects) {
      suspects = new Spool();
      earlier.sendTo(
          pair.key().isEmpty()
              ? Pages.ofKeyless(this::lookAtKeyless)
              : Pages.ofRows(trace -> trace, mendsAtOnce ? this::mend : this::lookAtKeys));
    }
  }

  /** Repairs without a second look. It first reads only the rows to be removed or listed. */
  private void mend(List<Trace> page) {
    List<Trace> listed =
        page.stream()
            .limit(findings.roomInList())
            .filter(trace -> trace.copy() != 0 && trace.source() != 0)
            .toList();
    Map<Long, List<Sighting>> source = pair.findInSource(listed);
    Map<Long, List<Sighting>> copy =
        pair.findInCopy(
            Stream.concat(listed.stream(), page.stream().filter(trace -> trace.source() == 0))
                .toList());
    List<Repairer.Flaw> flaws = new ArrayList<>();
    for (Trace trace : page) {
      List<Sighting> stored = copy.getOrDefault(trace.id(), List.of());
      findings.add(
          pair.difference(
              trace, differingColumns(source.getOrDefault(trace.id(), List.of()), stored)));
      flaws.add(new Repairer.Flaw(trace, stored.isEmpty() ? null : stored.get(0).row()));
    }
    Objects.requireNonNull(repairer).mendKeys(flaws);
  }

  private void lookAtKeys(List<Trace> page) {
    pair.sides().pace().await();
    Map<Long, List<Sighting>> source = pair.findInSource(page);
    Map<Long, List<Sighting>> copy = pair.findInCopy(page);
    List<Repairer.Flaw> flaws = new ArrayList<>();
    for (Trace before : page) {
      List<Sighting> wanted = source.getOrDefault(before.id(), List.of());
      List<Sighting> stored = copy.getOrDefault(before.id(), List.of());
      Trace now =
          Stream.concat(wanted.stream(), stored.stream())
              .map(Sighting::trace)
              .reduce(before.with(0, 0), Trace::plus);
      if (isConfirmed(before, now)) {
        findings.add(pair.difference(now, differingColumns(wanted, stored)));
        flaws.add(new Repairer.Flaw(now, stored.isEmpty() ? null : stored.get(0).row()));
      }
    }
    if (repairer != null) {
      repairer.mendKeys(flaws);
    }
  }

  private void lookAtKeyless(List<Trace> page) {
    Map<Long, Trace> counted = new HashMap<>();
    page.forEach(trace -> counted.put(trace.id(), trace.with(0, 0)));
    Consumer<Sighting> count =
        row -> counted.computeIfPresent(row.trace().id(), (id, sum) -> sum.plus(row.trace()));
    pair.scanSource(count);
    pair.scanCopy(count);
    for (Trace before : page) {
      Trace now = Objects.requireNonNull(counted.get(before.id()));
      if (isConfirmed(before, now)) {
        findings.add(pair.difference(now, List.of()));
      }
    }
  }

  /** Clears a suspect, keeps it for the next look, or says that it truly differs. */
  private boolean isConfirmed(Trace before, Trace now) {
    boolean copyMoved = now.copy() != before.copy();
    if (now.copy() == now.source() || now.copy() == before.source()) {
      return false;
    } else if (!copyMoved && now.source() == before.source()) {
      return true;
    } else if (looks < LOOKS) {
      suspects.add(now);
      return false;
    } else if (copyMoved && repairer == null) {
      findings.changing();
      return false;
    }
    return true;
  }

  private List<String> differingColumns(List<Sighting> wanted, List<Sighting> stored) {
    return IntStream.range(0, stored.isEmpty() ? 0 : pair.columns().size())
        .filter(
            i ->
                wanted.stream()
                    .anyMatch(
                        row -> !Objects.equals(row.texts().get(i), stored.get(0).texts().get(i))))
        .mapToObj(i -> pair.columns().get(i).name())
        .toList();
  }

  @Override
  public void close() {
    suspects.close();
  }
}
