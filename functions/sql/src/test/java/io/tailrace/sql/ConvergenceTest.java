package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.engine.BatchLimits;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Secrecy;
import io.tailrace.engine.Vault;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Gap;
import io.tailrace.model.ValueParser;
import io.tailrace.rules.Rules;
import io.tailrace.sql.History.Kind;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Random histories are cut into batches, repeated, shuffled and delivered by three engines at once,
 * and the table must end equal to a plain model, or be marked where its records cannot settle it.
 * {@code -Dtailrace.histories=N} runs so many on each server, or on {@code -Dtailrace.server}
 * alone, from the seed {@code -Dtailrace.seed}.
 */
class ConvergenceTest {
  private static final int HISTORIES = Integer.getInteger("tailrace.histories", 48);
  private static final int FIRST_SEED = Integer.getInteger("tailrace.seed", 0);
  private static final int ENGINES = 3;

  /** With these, a batch of a few records is written whole, in pieces, or as several batches. */
  private static final List<BatchLimits> LIMITS =
      List.of(
          BatchLimits.USUAL,
          new BatchLimits(1 << 20, 1, 2, Duration.ofMinutes(1)),
          new BatchLimits(6000, 2, 4, Duration.ofMinutes(1)));

  private static final int HISTORIES_PER_DATABASE = 100;
  private static final List<Kind> KINDS =
      List.of(
          Kind.MIRROR,
          Kind.KEYLESS,
          Kind.MIRROR,
          Kind.SOFT_DELETE,
          Kind.MIRROR,
          Kind.HISTORY,
          Kind.KEYLESS,
          Kind.CHANGE_LOG);
  private static final Rules RULES =
      Copy.rules(
          "{source: 'soft_delete_*_masked', mode: soft_delete, mask: {body: hash}}",
          "{source: 'history_*_masked', mode: history, mask: {body: hash}}",
          "{source: 'change_log_*_masked', mode: change_log, mask: {body: hash}}",
          "{source: '*_masked', mask: {body: hash}}",
          "{source: 'soft_delete_*', mode: soft_delete}",
          "{source: 'history_*', mode: history}",
          "{source: 'change_log_*', mode: change_log}");

  @OnEachServer
  void everyHistoryEndsEqualToItsModel(Server server) {
    assumeTrue(server.name().equals(System.getProperty("tailrace.server", server.name())));
    int end = FIRST_SEED + HISTORIES;
    for (int seed = FIRST_SEED; seed < end; seed += HISTORIES_PER_DATABASE) {
      run(server, IntStream.range(seed, Math.min(end, seed + HISTORIES_PER_DATABASE)), copy -> {});
    }
  }

  @OnEachServer
  void theModelCatchesAnEngineThatForgetsItsDeletes(Server server) {
    IntStream mirrors = IntStream.range(0, 40).map(i -> i * KINDS.size());
    assertThatThrownBy(() -> run(server, mirrors, ConvergenceTest::removeMarkers))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("seed");
  }

  /** This may lose a deadlock to an engine. The next batch is followed by another try. */
  private static void removeMarkers(Copy copy) {
    try {
      copy.database.execute("DELETE FROM tailrace_markers");
    } catch (IllegalStateException e) {
      assertThat(((SQLException) e.getCause()).getSQLState()).startsWith("40");
    }
  }

  /** Masked tables have a database of their own, where none of the others could be one renamed. */
  private static void run(Server server, IntStream seeds, Consumer<Copy> afterEachBatch) {
    seeds
        .boxed()
        .collect(Collectors.partitioningBy(seed -> drawMasked(random(seed))))
        .values()
        .forEach(alike -> run(server, alike, afterEachBatch));
  }

  private static Random random(int seed) {
    return new Random(new SplittableRandom(seed).nextLong());
  }

  private static boolean drawMasked(Random random) {
    return random.nextInt(4) == 0;
  }

  private static void run(Server server, List<Integer> seeds, Consumer<Copy> afterEachBatch) {
    ExecutorService threads = Executors.newFixedThreadPool(ENGINES);
    List<Engine> engines = new ArrayList<>();
    // The first engine gets a new decoder for each batch instead, as after a cold start.
    List<KafkaEvents> decoders = LIMITS.stream().map(limits -> new KafkaEvents(RULES)).toList();
    try (Copy copy = new Copy(server)) {
      // Deadlocks are part of the test, and need not cost a second each.
      String[] setUp =
          server == Server.POSTGRES ? new String[] {"SET deadlock_timeout = 20"} : new String[0];
      Connector connector = new CountingConnector(copy.database.url(), setUp);
      Secrecy secrecy = new Secrecy(History.MASK_KEY, Vault.NOWHERE);
      LIMITS.forEach(
          limits ->
              engines.add(
                  new Engine(
                      new JdbcDestination(connector, SecondConnectionTest.ALWAYS),
                      RULES,
                      secrecy,
                      limits)));
      seeds.forEach(
          seed -> {
            Random random = random(seed);
            Kind kind = KINDS.get(seed % KINDS.size());
            boolean masked = drawMasked(random);
            String table =
                kind.name().toLowerCase(Locale.ROOT) + "_" + seed + (masked ? "_masked" : "");
            History history = new History(table, kind, masked, random);
            List<List<List<KafkaRecord>>> lanes = lanes(history, random);
            IntStream.range(0, lanes.size())
                .mapToObj(
                    i ->
                        CompletableFuture.runAsync(
                            () -> {
                              for (List<KafkaRecord> batch : lanes.get(i)) {
                                int chosen = (seed / KINDS.size() + i) % ENGINES;
                                KafkaEvents decoder =
                                    chosen == 0 ? new KafkaEvents(RULES) : decoders.get(chosen);
                                Copy.apply(engines.get(chosen), decoder, Deadline.NONE, batch);
                                afterEachBatch.accept(copy);
                              }
                            },
                            threads))
                .toList()
                .forEach(CompletableFuture::join);
            String name = "seed " + seed + " of " + history.connector;
            assertThat(copy.rejected()).as(name).isEmpty();
            check(copy, table, history, name);
          });
    } finally {
      engines.forEach(Engine::close);
      threads.shutdown();
    }
  }

  /** The batches that each engine delivers. A third of the histories use one engine only. */
  private static List<List<List<KafkaRecord>>> lanes(History history, Random random) {
    List<List<List<KafkaRecord>>> lanes = new ArrayList<>();
    for (int partition = 0; partition < ENGINES; partition++) {
      int number = partition;
      lanes.add(
          cut(
              history.records.stream().filter(record -> record.partition() == number).toList(),
              random));
    }
    int engines = random.nextInt(3) == 0 ? 1 : ENGINES;
    if (history.partitionsKeepOrder) {
      return engines == 1 ? List.of(cut(history.records, random)) : lanes;
    }
    List<List<KafkaRecord>> batches =
        new ArrayList<>(
            random.nextBoolean()
                ? cut(history.records, random)
                : lanes.stream().flatMap(List::stream).toList());
    Collections.shuffle(batches, random);
    return IntStream.range(0, engines)
        .mapToObj(
            lane ->
                IntStream.range(0, batches.size())
                    .filter(i -> i % engines == lane)
                    .mapToObj(batches::get)
                    .toList())
        .toList();
  }

  /** Cuts records into batches in their order, now and then going back to repeat some. */
  private static List<List<KafkaRecord>> cut(List<KafkaRecord> records, Random random) {
    List<List<KafkaRecord>> batches = new ArrayList<>();
    int from = 0;
    while (from < records.size()) {
      int to = Math.min(records.size(), from + 1 + random.nextInt(7));
      batches.add(records.subList(from, to));
      if (random.nextInt(4) == 0) {
        batches.add(records.subList(Math.max(0, from - random.nextInt(8)), to));
      }
      from = to;
    }
    return batches;
  }

  private static void check(Copy copy, String table, History history, String seed) {
    int columns = history.hasExtra ? 4 : 3;
    String select = "SELECT id, v, body" + (history.hasExtra ? ", extra" : "") + " FROM " + table;
    switch (history.kind) {
      case MIRROR -> assertThat(copy.rows(select)).as(seed).isEqualTo(texts(history.rows, columns));
      case KEYLESS -> {
        // A later truncate can make up for a partial snapshot.
        if (!history.hasPartialSnapshot || !copy.gaps(table).contains(Gap.Kind.NEW_SNAPSHOT)) {
          assertThat(copy.rows(select)).as(seed).isEqualTo(texts(history.rows, columns));
        }
        if (!history.hasNewSnapshot) {
          assertThat(copy.gaps(table))
              .as(seed)
              .isSubsetOf(history.hasMigrated() ? List.of(Gap.Kind.SCHEMA_CHANGE) : List.of());
        }
      }
      case SOFT_DELETE -> {
        assertThat(copy.rows(select + " WHERE NOT _tailrace_deleted"))
            .as(seed)
            .isEqualTo(texts(history.rows, columns));
        assertThat(copy.rows(select + " WHERE _tailrace_deleted"))
            .as(seed)
            .isEqualTo(texts(history.deleted.values(), columns));
      }
      case CHANGE_LOG ->
          assertThat(
                  readOnce(
                      copy.rows("SELECT _tailrace_operation, after_id, after_v FROM " + table)))
              .as(seed)
              .containsExactlyInAnyOrderElementsOf(readOnce(history.changes));
      case HISTORY -> checkEachMoment(copy, table, history, seed);
    }
  }

  /** A restarted snapshot's row is logged again only where its position differs. */
  private static List<String> readOnce(List<String> changes) {
    Set<String> read = new HashSet<>();
    return changes.stream().filter(c -> !c.startsWith("snapshot") || read.add(c)).toList();
  }

  private static void checkEachMoment(Copy copy, String table, History history, String seed) {
    List<List<String>> versions =
        copy.database.rows(
            "SELECT id, v, body, CAST(_tailrace_valid_from AS CHAR(40)), CAST(_tailrace_valid_to AS CHAR(40)) FROM "
                + table);
    history.states.forEach(
        (time, rows) ->
            assertThat(
                    versions.stream()
                        .filter(
                            v ->
                                millis(v.get(3)) <= time
                                    && (v.get(4) == null || millis(v.get(4)) > time))
                        .map(v -> History.text(v.toArray(), 3))
                        .sorted())
                .as("%s at %d", seed, time)
                .containsExactlyElementsOf(rows));
  }

  private static long millis(String time) {
    return ((Instant) ValueParser.parse(time, ColumnType.INSTANT)).toEpochMilli();
  }

  private static List<String> texts(Collection<Object[]> rows, int columns) {
    return rows.stream().map(row -> History.text(row, columns)).sorted().toList();
  }
}
