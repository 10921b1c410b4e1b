package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.model.Gap;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;

/**
 * Random migrations run between random changes. Each partition and the schema topic keep their own
 * order but not each other's, go back to repeat, and are delivered by several engines at once.
 * {@code -Dtailrace.histories=N} runs so many on each server, from {@code -Dtailrace.seed}.
 */
class MigrationModelTest {
  private static final int HISTORIES = Integer.getInteger("tailrace.histories", 6);
  private static final int FIRST_SEED = Integer.getInteger("tailrace.seed", 0);
  private static final int HISTORIES_IN_DATABASE = 20;

  /** Each has late DDL of a kind that only one history in hundreds has. */
  private static final List<Integer> HARD_SEEDS = List.of(92, 116, 163, 210, 242, 751);

  private static final List<String> NAMES = List.of("a", "b", "c", "d");

  @OnEachServer
  void everyHistoryEndsEqualAndOnlyARecreatedTableMayBeMarked(Server server) {
    assumeTrue(server.name().equals(System.getProperty("tailrace.server", server.name())));
    SoftAssertions softly = new SoftAssertions();
    List<Integer> seeds =
        Stream.concat(
                IntStream.range(FIRST_SEED, FIRST_SEED + HISTORIES).boxed(), HARD_SEEDS.stream())
            .toList();
    for (List<Integer> some :
        TableSql.chunks(seeds.stream().distinct().toList(), HISTORIES_IN_DATABASE)) {
      try (Copy copy = new Copy(server);
          Engine second = copy.secondEngine();
          Engine third = copy.secondEngine()) {
        some.forEach(seed -> check(seed, copy, List.of(copy.engine(), second, third), softly));
      }
    }
    softly.assertAll();
  }

  private static void check(int seed, Copy copy, List<Engine> engines, SoftAssertions softly) {
    Random random = new Random(seed * 7919L);
    MigratingSource source = new MigratingSource();
    String table = migrate(source, "t" + seed, random);
    boolean recreated =
        source.records.stream().anyMatch(record -> record.value().contains("DROP TABLE"));
    List<List<List<KafkaRecord>>> lanes = lanes(source.take(), random);
    if (seed % 3 == 0) {
      deliverAtOnce(lanes, engines);
    } else {
      deliverInTurn(lanes, engines.subList(0, 2), random);
    }

    softly
        .assertThatCode(
            () -> assertThat(copy.rows(source.select(table))).isEqualTo(source.rows(table)))
        .as("rows of seed %d", seed)
        .doesNotThrowAnyException();
    // An update may have come without its insert, which counts for nothing once its table is
    // dropped.
    softly
        .assertThat(copy.gaps(table))
        .as("gaps of seed %d", seed)
        .allMatch(gap -> recreated && gap == Gap.Kind.JOINED_MIDSTREAM);
    softly.assertThat(copy.rejected()).as("set aside by seed %d", seed).isEmpty();
  }

  /** Returns the table's last name. */
  private static String migrate(MigratingSource source, String first, Random random) {
    String table = first;
    source.create(table, "a", "b").put(table, 0, 1);
    for (int step = 0; step < 30; step++) {
      List<String> columns = source.tables.get(table).columns();
      String some = columns.get(random.nextInt(columns.size()));
      String name = NAMES.get(random.nextInt(NAMES.size()));
      switch (random.nextInt(20)) {
        case 0, 1 -> {
          if (!columns.contains(name)) {
            source.add(table, name, random.nextBoolean() ? null : -step);
          }
        }
        case 2, 3 -> {
          if (!name.equals(some)) {
            source.rename(
                table,
                columns.contains(name) ? Map.of(some, name, name, some) : Map.of(some, name));
          }
        }
        case 4 -> {
          if (columns.size() > 1) {
            source.dropColumn(table, some);
          }
        }
        case 5 -> {
          if (random.nextBoolean()) {
            source.renameTable(table, first + "_" + step);
            table = first + "_" + step;
          } else if (random.nextBoolean()) {
            source.drop(table).create(table, "b", "c").put(table, 0, 1);
          }
        }
        case 6, 7, 8 -> source.delete(table, 1 + random.nextInt(6));
        default -> source.put(table, random.nextInt(7), 100 * step);
      }
    }
    return table;
  }

  /** The batches of each partition, in its order, with some repeated. */
  private static List<List<List<KafkaRecord>>> lanes(List<KafkaRecord> all, Random random) {
    List<List<List<KafkaRecord>>> lanes = new ArrayList<>();
    for (List<KafkaRecord> records :
        all.stream()
            .collect(
                Collectors.groupingBy(
                    r -> r.topic() + r.partition(), TreeMap::new, Collectors.toList()))
            .values()) {
      List<List<KafkaRecord>> batches = new ArrayList<>();
      int from = 0;
      while (from < records.size()) {
        int to = Math.min(records.size(), from + 1 + random.nextInt(4));
        batches.add(records.subList(from, to));
        from = random.nextInt(5) == 0 ? Math.max(0, from - random.nextInt(4)) : to;
      }
      lanes.add(batches);
    }
    return lanes;
  }

  private static void deliverInTurn(
      List<List<List<KafkaRecord>>> lanes, List<Engine> engines, Random random) {
    while (!lanes.isEmpty()) {
      List<List<KafkaRecord>> lane = lanes.get(random.nextInt(lanes.size()));
      Copy.apply(engines.get(random.nextInt(engines.size())), Deadline.NONE, lane.remove(0));
      lanes.removeIf(List::isEmpty);
    }
  }

  private static void deliverAtOnce(List<List<List<KafkaRecord>>> lanes, List<Engine> engines) {
    Queue<List<List<KafkaRecord>>> waiting = new ConcurrentLinkedQueue<>(lanes);
    engines.stream()
        .map(
            engine ->
                CompletableFuture.runAsync(
                    () ->
                        Stream.generate(waiting::poll)
                            .takeWhile(Objects::nonNull)
                            .flatMap(List::stream)
                            .forEach(batch -> Copy.apply(engine, Deadline.NONE, batch)),
                    task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
  }
}
