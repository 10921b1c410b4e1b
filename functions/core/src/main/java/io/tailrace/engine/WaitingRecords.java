package io.tailrace.engine;

import io.tailrace.engine.DeadLetterStore.Stored;
import io.tailrace.model.Outcome;
import io.tailrace.model.RawRecord;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Router;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Table;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * After a delivery, tries again the records that a table refused, since the rows that they were
 * waiting for may have come. It goes on only while records apply, so its cost is bounded by the
 * records delivered and the records that it gets in.
 */
final class WaitingRecords {
  private static final int FEWEST_PER_TABLE = 200;
  private static final int MOST_PER_TABLE = 4000;
  private static final Duration RESERVE = Duration.ofSeconds(2);

  /** How soon it looks for records that another function has set aside in tables of our own. */
  private static final Duration PAUSE = Duration.ofMinutes(1);

  private final Destination destination;
  private final Deliverer deliverer;
  private final DeadLetterWriter deadLetters;
  private final Replayer replayer;
  private final Router router;
  private final Instant started = Instant.now();
  private Instant nextLook = Instant.MIN;
  private Instant nextVaultRead = Instant.MIN;
  private boolean hasWritten;

  WaitingRecords(
      Destination destination,
      Deliverer deliverer,
      DeadLetterWriter deadLetters,
      Replayer replayer,
      Router router) {
    this.router = router;
    this.destination = destination;
    this.deliverer = deliverer;
    this.deadLetters = deadLetters;
    this.replayer = replayer;
  }

  void retryAfter(Report delivered, Deadline deadline) {
    hasWritten |= !delivered.tables().isEmpty();
    boolean likely =
        delivered.records(Outcome.SET_ASIDE) > 0
            || deliverer.tables().named(delivered.tables().keySet()).stream()
                .anyMatch(Table::adopted);
    if (hasWritten && (likely || Instant.now().isAfter(nextLook))) {
      try {
        retry(delivered, deadline);
      } catch (RuntimeException leftForTheNextDelivery) {
        // The delivery itself is committed, and the records are still set aside.
        nextLook = Instant.MIN;
      }
    }
  }

  /** A record that has a key's or a hidden column's new name cannot apply before the DDL does. */
  void retryRenamed(List<SourceTable> sources, Report delivered, Deadline deadline) {
    RejectedPages pages = new RejectedPages(destination, deliverer.retrier(), deadline);
    try {
      for (SourceTable source : sources) {
        pages.forEach(
            new RejectedFilter(source.toString(), null, null),
            page -> replay(page, unread -> {}, delivered, deadline));
      }
    } catch (DeliveryFailed e) {
      // With more records than one delivery has time for, each repeat would fail alike.
      if (!deadline.remaining().isNegative()) {
        throw e;
      }
    }
  }

  private void retry(Report delivered, Deadline deadline) {
    int most = (int) Math.min(MOST_PER_TABLE, FEWEST_PER_TABLE + delivered.records());
    Duration needed = RESERVE;
    while (deadline.remaining().compareTo(needed) > 0) {
      Instant start = Instant.now();
      List<String> tables = call(deadline, this::tablesThatAreDue);
      Map<Stored, String> due = due(tables, most, deadline);
      Consumer<Stored> postpone =
          entry ->
              destination.deadLetters().postpone(Objects.requireNonNull(due.get(entry)), entry);
      long applied = due.isEmpty() ? 0 : replay(due.keySet(), postpone, delivered, deadline);
      if (applied == 0) {
        return;
      }
      most = (int) Math.min(MOST_PER_TABLE, FEWEST_PER_TABLE + delivered.records() + 2 * applied);
      needed = RESERVE.plus(Duration.between(start, Instant.now()));
    }
  }

  /** Also notes when to look again, so that records in a pause cost a delivery nothing. */
  private List<String> tablesThatAreDue(DeadLetterStore store) {
    Instant now = Instant.now();
    List<String> due = new ArrayList<>();
    nextLook = now.plus(PAUSE);
    store
        .nextTries()
        .forEach(
            (table, next) -> {
              if (next.isAfter(now)) {
                nextLook = next.isBefore(nextLook) ? next : nextLook;
              } else if (isOurs(table)) {
                due.add(table);
                nextLook = Instant.MIN;
              }
            });
    return due;
  }

  /** Under another function's rules, or none, a record would go to some other table or nowhere. */
  private boolean isOurs(String name) {
    Table table = destination.catalog().definition(name).orElse(null);
    return table != null
        && table.sources().stream()
            .anyMatch(
                source ->
                    router.targets(source).stream()
                        .flatMap(target -> deliverer.tables().findIfAllowed(target).stream())
                        .map(CachedTable::table)
                        .anyMatch(
                            ours ->
                                ours.name().equals(name)
                                    || (table.mode() == Mode.CHANGE_LOG
                                        && ours.isSaved()
                                        && router.ruleFor(source).changeLog() != null)));
  }

  /** Each table gets its share, so that rows which wait for each other meet in one batch. */
  private Map<Stored, String> due(List<String> tables, int most, Deadline deadline) {
    Map<Stored, String> due =
        new TreeMap<>(
            Comparator.comparing((Stored entry) -> entry.record().time())
                .thenComparing(entry -> entry.record().id()));
    for (String table : tables) {
      long bytes = 0;
      for (Stored entry : call(deadline, store -> store.due(table, most))) {
        if (bytes < RejectedPages.MOST_BYTES / tables.size()) {
          due.put(entry, table);
          bytes += entry.bytes();
        }
      }
    }

    return due;
  }

  /** Returns how many of the records are no longer set aside. */
  private long replay(
      Collection<Stored> entries, Consumer<Stored> ifUnread, Report delivered, Deadline deadline) {
    List<String> ids = entries.stream().map(entry -> entry.record().id()).toList();
    Map<String, byte[]> stored = call(deadline, store -> store.contents(ids));
    List<Stored> replayed = new ArrayList<>();
    List<Stored> unread = new ArrayList<>();
    Report report =
        deliverer.deliver(
            deadline,
            sink -> {
              for (Stored entry : entries) {
                Optional<RawRecord> content = content(entry.record(), stored);
                content.ifPresent(kept -> replayer.replay(kept, sink));
                (content.isPresent() ? replayed : unread).add(entry);
              }
            });
    deliverer
        .retrier()
        .run(
            deadline,
            () -> {
              replayed.forEach(destination.deadLetters()::remove);
              unread.forEach(ifUnread);
            });
    Set<String> left = call(deadline, store -> store.present(ids));
    List<Stored> gone =
        replayed.stream().filter(entry -> !left.contains(entry.record().id())).toList();
    delivered.addRetries(
        report, gone.stream().filter(entry -> !entry.record().time().isBefore(started)).count());
    return Math.min(gone.size(), report.records() - report.records(Outcome.SET_ASIDE));
  }

  /**
   * Empty for another function's record, and for one in a vault that this function may only write
   * to, as the template has it. Such a record must not hold up the delivery or the other records.
   */
  private Optional<RawRecord> content(RejectedRecord record, Map<String, byte[]> stored) {
    if (!replayer.reads(record.format())
        || (!stored.containsKey(record.id()) && Instant.now().isBefore(nextVaultRead))) {
      return Optional.empty();
    }
    try {
      return deadLetters.content(record, stored);
    } catch (DeliveryFailed | UncheckedIOException denied) {
      nextVaultRead = Instant.now().plus(PAUSE);
      return Optional.empty();
    }
  }

  private <T> T call(Deadline deadline, Function<DeadLetterStore, T> question) {
    return deliverer.retrier().call(deadline, () -> question.apply(destination.deadLetters()));
  }
}
