package io.tailrace.source.verify;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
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

  /** Keyless rows can be found only by reading both tables, so many are looked for at once. */
  private static final int KEYLESS_PAGE = 200_000;

  private final TablePair pair;
  private final Findings findings;
  private final @Nullable Repairer mender;
  private final boolean firstLoad;
  private @Nullable InFlight inFlight;
  private Spool suspects;
  private int looks;
  private int extraWaits;

  /** Reads both tables. Without a mender, nothing is repaired. */
  TableCheck(TablePair pair, Findings findings, @Nullable Repairer mender) {
    this.pair = pair;
    this.findings = findings;
    this.mender = mender;
    TableDiff survey = TableDiff.of(pair);
    findings.surveyed(survey);
    suspects = survey.suspects();
    firstLoad = mender != null && survey.copyRows() == 0;
  }

  /** Call it after each reading of the source, whose changes so far the next look waits for. */
  void watchChangesInFlight() {
    if (mender != null && pair.key().isEmpty() && isOpen()) {
      inFlight = new InFlight(pair, mender.repairs());
    }
  }

  boolean isOpen() {
    return suspects.count() > 0;
  }

  /** Whether the suspects may be changes in flight, which are worth waiting for. */
  boolean deservesWait() {
    return isOpen() && (!firstLoad || extraWaits > 0);
  }

  void lookAgain() {
    if (inFlight != null && inFlight.remains()) {
      waitOrGiveUp();
      return;
    }
    looks++;
    try (Spool earlier = suspects) {
      suspects = new Spool();
      Pages<Trace> pages =
          pair.key().isEmpty()
              ? new Pages<>(KEYLESS_PAGE, trace -> 0, this::lookAtKeyless)
              : Pages.ofRows(trace -> trace, this::lookAtKeys);
      earlier.forEach(pages::add);
      pages.flush();
    }
    watchChangesInFlight();
  }

  private void waitOrGiveUp() {
    if (++extraWaits == LOOKS) {
      findings.problem(
          "Not repaired: it has no key, and earlier changes are still on their way to it, so rows"
              + " could be added or removed twice. Let them arrive, or raise --wait.");
      suspects.close();
      suspects = new Spool();
    }
  }

  private void lookAtKeys(List<Trace> page) {
    if (firstLoad && mender != null) {
      page.forEach(trace -> findings.add(difference(trace, List.of())));
      mender.mendKeys(page.stream().map(trace -> new Repairer.Flaw(trace, null)).toList());
      return;
    }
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
        findings.add(difference(now, differingColumns(wanted, stored)));
        flaws.add(new Repairer.Flaw(now, stored.isEmpty() ? null : stored.get(0).row()));
      }
    }
    if (mender != null) {
      mender.mendKeys(flaws);
    }
  }

  private void lookAtKeyless(List<Trace> page) {
    Map<Long, Trace> counted = new HashMap<>();
    page.forEach(trace -> counted.put(trace.id(), trace.with(0, 0)));
    Consumer<Sighting> count =
        row -> counted.computeIfPresent(row.trace().id(), (id, sum) -> sum.plus(row.trace()));
    pair.scanSource(count);
    pair.scanCopy(count);
    List<Trace> flaws = new ArrayList<>();
    for (Trace before : page) {
      Trace now = Objects.requireNonNull(counted.get(before.id()));
      if (isConfirmed(before, now)) {
        findings.add(difference(now, List.of()));
        flaws.add(now);
      }
    }
    if (mender != null) {
      mender.mendKeyless(flaws);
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
    } else if (copyMoved) {
      findings.changing();
    }
    return !copyMoved;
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

  private Difference difference(Trace trace, List<String> columns) {
    Map<String, @Nullable String> key = new LinkedHashMap<>();
    pair.key().forEach(column -> key.put(column.name(), trace.key().get(key.size())));
    long gap = trace.source() - trace.copy();
    if (key.isEmpty()) {
      return new Difference(
          gap > 0 ? Difference.Kind.MISSING : Difference.Kind.EXTRA, key, columns, Math.abs(gap));
    }
    Difference.Kind kind =
        trace.copy() == 0
            ? Difference.Kind.MISSING
            : trace.source() == 0 ? Difference.Kind.EXTRA : Difference.Kind.DIFFERENT;
    return new Difference(kind, key, columns, 1);
  }

  @Override
  public void close() {
    suspects.close();
  }
}
