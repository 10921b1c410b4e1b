package io.tailrace.benchmark.stream;

import io.tailrace.benchmark.Checksum;
import io.tailrace.cli.generate.FakeTable;
import io.tailrace.cli.generate.RowEvent;
import io.tailrace.cli.generate.RowEvent.Kind;
import io.tailrace.cli.generate.Workload;
import io.tailrace.cli.kafka.KafkaEvent;
import io.tailrace.testing.TestDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Makes the input of each round once, for all who share it, and keeps the model in step. */
public final class Supply {
  private static final int LOAD_STEP = 5_000;
  private static final String NOT_DELETES = " WHERE _tailrace_operation <> 'delete'";

  private final Traffic traffic;
  private final Workload workload;
  private final List<Topic> topics;
  private final List<Checksum> models;
  private final Checksum afterImages;
  private long eventCount;
  private long badCount;
  private int roundNumber = -1;
  private Input round = new Input(List.of(), List.of());

  /** The same changes in two forms: as they happened, and as Lambda's events by partition. */
  public record Input(List<RowEvent> changes, List<List<KafkaEvent>> partitions) {
    public List<KafkaEvent> events() {
      return partitions.stream().flatMap(List::stream).toList();
    }

    double changesInEvent() {
      return (double) changes.size() / events().size();
    }
  }

  public Supply(Traffic traffic, int rounds) {
    this.traffic = traffic;
    long changes = (long) rounds * traffic.perRound;
    long rows = traffic.rows;
    workload = new Workload(1, rows, changes, traffic.mix);
    topics = traffic.tables.stream().map(traffic::topic).toList();
    models = traffic.tables.stream().map(traffic.stored).map(Checksum::new).toList();
    afterImages = new Checksum(table());
  }

  /** The snapshot, and then the deletes that leave markers. Both are made as they are read. */
  Iterator<Input> load() {
    Stream<List<RowEvent>> snapshot =
        steps(workload.rows())
            .map(at -> workload.loadBetween(at, Math.min(workload.rows(), at + LOAD_STEP)))
            .map(this::modelled);
    Stream<List<RowEvent>> deletes =
        steps(traffic.markers)
            .map(
                at ->
                    LongStream.range(at, Math.min(traffic.markers, at + LOAD_STEP))
                        .mapToObj(i -> new RowEvent(Kind.DELETE, i, -1 - i, 0))
                        .toList());
    return Stream.concat(snapshot, deletes).map(events -> input(events, LOAD_STEP)).iterator();
  }

  /** Rounds must be asked for in order. */
  public Input round(int number) {
    if (number != roundNumber) {
      roundNumber = number;
      long from = (long) number * traffic.perRound;
      List<RowEvent> events = new ArrayList<>();
      for (RowEvent event : modelled(workload.changesBetween(from, from + traffic.perRound))) {
        // Every other place in the log is left free for a bad record.
        long sequence = traffic.markers + 2 * event.sequence();
        events.add(new RowEvent(event.kind(), sequence, event.id(), event.version()));
        if ((event.sequence() + 1) % traffic.badEvery == 0) {
          events.add(new RowEvent(Kind.INSERT, sequence + 1, -sequence, 0));
          badCount++;
        }
      }
      round = input(events, traffic.batch);
    }
    return round;
  }

  FakeTable table() {
    return traffic.tables.get(0);
  }

  public void checkMirror(TestDatabase database) throws SQLException {
    for (int i = 0; i < models.size(); i++) {
      models.get(i).check(database, "", traffic.tables.get(i).name());
    }
    if (badCount > 0) {
      checkCount(database, "tailrace_rejected", badCount);
    }
  }

  void checkHistory(TestDatabase database) throws SQLException {
    afterImages.check(database, "", table().name() + NOT_DELETES);
    models.get(0).check(database, "", table().name() + " WHERE _tailrace_valid_to IS NULL");
  }

  void checkChangeLog(TestDatabase database) throws SQLException {
    afterImages.check(database, "after_", table().name() + NOT_DELETES);
    checkCount(database, table().name(), eventCount);
  }

  private static void checkCount(TestDatabase database, String table, long expected) {
    long stored = Long.parseLong(database.values("SELECT count(*) FROM " + table).get(0));
    if (stored != expected) {
      throw new IllegalStateException(
          "Wrong result in %s: %d rows, where the model has %d."
              .formatted(table, stored, expected));
    }
  }

  private List<RowEvent> modelled(List<RowEvent> events) {
    for (RowEvent event : events) {
      models.get(tableOf(event)).apply(event);
      afterImages.addAfterImage(event);
    }
    eventCount += events.size();
    return events;
  }

  private Input input(List<RowEvent> events, int batch) {
    return new Input(
        events,
        IntStream.range(0, traffic.partitions)
            .mapToObj(
                partition ->
                    KafkaEvent.cut(
                        events.stream()
                            .filter(e -> Math.floorMod(e.id(), traffic.partitions) == partition)
                            .flatMap(e -> topics.get(tableOf(e)).records(e, partition).stream())
                            .toList(),
                        batch))
            .toList());
  }

  private int tableOf(RowEvent event) {
    return Math.floorMod(event.id(), topics.size());
  }

  private static Stream<Long> steps(long count) {
    return Stream.iterate(0L, at -> at < count, at -> at + LOAD_STEP);
  }
}
