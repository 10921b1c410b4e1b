package io.tailrace.engine;

import io.tailrace.json.JsonValues;
import io.tailrace.model.Gap;
import io.tailrace.model.Json;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.schema.Table;
import io.tailrace.storage.Floor;
import io.tailrace.storage.Health;
import io.tailrace.storage.TableState;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Begins and ends repairs. The floor is set before the source is read, since an old change that
 * came between the read and the floor would stay for good. The table is marked until the repair
 * ends.
 */
public final class RepairLog {

  private static final String UNFINISHED = "A repair has begun and has not finished.";

  private final Destination destination;
  private final TableCache tables;
  private final Retrier retrier;

  RepairLog(Destination destination, TableCache tables, Retrier retrier) {
    this.destination = destination;
    this.tables = tables;
    this.retrier = retrier;
  }

  /**
   * Starts a repair from some of a table's sources. It takes over the table's marks, so that any
   * mark that comes later stays when it ends.
   *
   * @param floor called under the table's lock. It gives null to let every change apply.
   */
  public void begin(
      long repair, Table table, List<SourceTable> sources, Supplier<@Nullable Floor> floor) {
    amend(
        table,
        (latest, state) -> {
          takeOverMarks(latest, sources, state.health());
          Floor raised = floor.get();
          boolean oneLog =
              latest.sources().stream()
                      .map(s -> List.of(s.server(), s.database()))
                      .distinct()
                      .count()
                  == 1;
          if (raised != null && oneLog) {
            raised = raised.withApplied(state.watermark());
          }
          for (SourceTable source : sources) {
            state.floors(state.floors().begun(latest.indexOf(source), repair, raised));
          }
          if (raised != null && raised.byClock() && latest.sources().size() == sources.size()) {
            // A delete that still waits for its row would take a repaired one.
            destination.repairStore().removeMarkers(latest);
          }
          state.coverage().loadedBesideLog(state.health());
        });
  }

  /** Notes the columns that a source has now, so that its next row does not mark the table anew. */
  public void expect(Table table, SourceTable source, Schema columns, boolean retyped) {
    amend(
        table,
        (latest, state) -> state.shapes().repaired(latest.indexOf(source), columns, retyped));
  }

  /** A mark does not say which source it is about, so each of them must be read to clear it. */
  private static void takeOverMarks(Table table, List<SourceTable> sources, Health health) {
    List<Health.Reason> earlier =
        health.reasons().stream()
            .filter(reason -> reason.kind() != Gap.Kind.UNFINISHED_REPAIR)
            .toList();
    String detail =
        earlier.stream()
            .map(reason -> " " + reason.detail())
            .collect(Collectors.joining("", UNFINISHED, ""));
    earlier.forEach(reason -> health.clear(reason.kind()));
    for (SourceTable source : earlier.isEmpty() ? sources : table.sources()) {
      health.open(
          new Gap(Gap.Kind.UNFINISHED_REPAIR, String.valueOf(table.indexOf(source)), detail));
    }
  }

  /** Whether no other repair has begun since this one. */
  public boolean isLatest(long repair, Table table, List<SourceTable> sources) {
    return state(table).filter(state -> isLatest(repair, table, sources, state)).isPresent();
  }

  private static boolean isLatest(
      long repair, Table table, List<SourceTable> sources, TableState state) {
    return sources.stream()
        .allMatch(
            source -> Objects.equals(state.floors().repairs().get(table.indexOf(source)), repair));
  }

  /**
   * Clears the mark that a repair took over.
   *
   * @param unread the places of the table's other sources, whose part of the mark stays
   */
  public void finish(long repair, Table table, List<SourceTable> sources, Set<Integer> unread) {
    amend(
        table,
        (latest, state) -> {
          if (!isLatest(repair, latest, sources, state)) {
            return;
          }
          if (unread.isEmpty()) {
            state.health().clear(Gap.Kind.UNFINISHED_REPAIR);
          }
          IntStream.range(0, latest.sources().size())
              .filter(place -> !unread.contains(place))
              .forEach(
                  place -> state.health().close(Gap.Kind.UNFINISHED_REPAIR, String.valueOf(place)));
        });
  }

  private void amend(Table table, BiConsumer<Table, TableState> change) {
    retrier.run(
        Deadline.NONE,
        () -> {
          destination.install();
          destination.repairStore().amend(table.name(), change);
        });
    tables.forget();
  }

  public Optional<TableState> state(Table table) {
    return retrier.call(Deadline.NONE, () -> destination.catalog().state(table));
  }

  /**
   * The sequence number of the newest set-aside record. A read of the source from now on shows it.
   */
  public long lastSetAside() {
    return retrier.call(Deadline.NONE, () -> destination.deadLetters().lastSequence());
  }

  /** Removes a source's set-aside records up to a sequence number, and says how many. */
  public long settle(SourceTable source, long last) {
    RejectedPages pages = new RejectedPages(destination, retrier, Deadline.NONE);
    String name = source.toString();
    return pages.forEach(
        new RejectedFilter(name, null, null),
        page ->
            pages.remove(
                page.stream()
                    .filter(entry -> entry.record().table().equals(name))
                    .filter(
                        entry ->
                            ChronoUnit.MICROS.between(Instant.EPOCH, entry.record().time()) <= last)
                    .toList()));
  }

  /**
   * When the last comparison began that found the whole table equal to its sources, or made it so.
   */
  public Optional<Instant> provedAt(String table) {
    return retrier
        .call(Deadline.NONE, () -> destination.catalog().definition(table))
        .flatMap(found -> read(proofName(found), String.class))
        .map(Instant::parse);
  }

  public void proved(Table table, Instant time) {
    // Starting the mapper would take longer than a small table's comparison.
    writeJson(proofName(table), JsonValues.write(time.truncatedTo(ChronoUnit.SECONDS).toString()));
  }

  private static String proofName(Table table) {
    return "proof " + table.id();
  }

  /** Reads a note that {@link #write} left. */
  public <T> Optional<T> read(String name, Class<T> type) {
    return retrier
        .call(Deadline.NONE, () -> destination.catalog().checkpoint("verify " + name))
        .map(json -> Json.MAPPER.readValue(json, type));
  }

  public void write(String name, Object note) {
    writeJson(name, Json.MAPPER.writeValueAsString(note));
  }

  private void writeJson(String name, String json) {
    retrier.run(Deadline.NONE, () -> destination.repairStore().checkpoint("verify " + name, json));
  }
}
