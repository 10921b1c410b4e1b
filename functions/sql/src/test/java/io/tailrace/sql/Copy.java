package io.tailrace.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.decode.json.JsonLines;
import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.engine.BatchLimits;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Destination;
import io.tailrace.engine.Engine;
import io.tailrace.engine.RejectedFilter;
import io.tailrace.engine.RejectedRecord;
import io.tailrace.engine.Report;
import io.tailrace.engine.Secrecy;
import io.tailrace.model.Gap;
import io.tailrace.rules.Rules;
import io.tailrace.sql.connect.Connector;
import io.tailrace.storage.Health;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A fresh destination database with an engine in front of it. */
final class Copy implements AutoCloseable {
  final TestDatabase database;
  private Engine engine;
  private Secrecy secrecy = new Secrecy(null, new MemoryVault());

  Copy(Server server) {
    database = server.newDatabase();
    engine = new Engine(new JdbcDestination(Connector.of(database.url())), Rules.NONE, secrecy);
  }

  static Rules rules(String... tables) {
    return Rules.parse(("tables: [" + String.join(",", tables) + "]").getBytes(UTF_8), "rules");
  }

  /** Replaces the engine, as a new deployment would. Each rule is in YAML's flow style. */
  Copy withRules(String... tables) {
    engine.close();
    engine = new Engine(new JdbcDestination(Connector.of(database.url())), rules(tables), secrecy);
    return this;
  }

  Copy withLimits(BatchLimits limits) {
    engine.close();
    engine =
        new Engine(
            new JdbcDestination(Connector.of(database.url())), engine.rules(), secrecy, limits);
    return this;
  }

  Copy withSecrecy(Secrecy chosen) {
    secrecy = chosen;
    return this;
  }

  Engine engine() {
    return engine;
  }

  /** Lets the present engine try set-aside records again, as a function's does. */
  Copy retrying() {
    engine.replayWith(new JsonLines(engine.rules())::replay);
    return this;
  }

  /** Another function with the same rules. */
  Engine secondEngine() {
    return secondEngine(Connector.of(database.url()));
  }

  Engine secondEngine(Connector connector) {
    return new Engine(new JdbcDestination(connector), engine.rules(), secrecy);
  }

  /** Another function, which first names each method of its destination that it calls. */
  Engine watchedEngine(Consumer<String> beforeCall) {
    Destination real = new JdbcDestination(Connector.of(database.url()));
    InvocationHandler watching =
        (proxy, method, arguments) -> {
          beforeCall.accept(method.getName());
          try {
            return method.invoke(real, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    Object watched =
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {Destination.class}, watching);
    return new Engine((Destination) watched, engine.rules(), secrecy);
  }

  Report apply(KafkaRecord... batch) {
    return apply(List.of(batch));
  }

  Report apply(List<KafkaRecord> batch) {
    return apply(engine, Deadline.NONE, batch);
  }

  static Report apply(Engine engine, Deadline deadline, List<KafkaRecord> batch) {
    return apply(engine, new KafkaEvents(engine.rules()), deadline, batch);
  }

  /** With a decoder that remembers earlier deliveries, as a function's does. */
  static Report apply(
      Engine engine, KafkaEvents decoder, Deadline deadline, List<KafkaRecord> batch) {
    byte[] event = KafkaRecord.event(batch);
    return engine.deliver(deadline, sink -> decoder.decode(event, sink));
  }

  /** Delivers each record as a batch of its own. */
  void applyEach(KafkaRecord... records) {
    List.of(records).forEach(this::apply);
  }

  Report replay() {
    JsonLines replay = new JsonLines(engine.rules());
    return engine.replay(RejectedFilter.ALL, replay::replay);
  }

  List<RejectedRecord> rejected() {
    List<RejectedRecord> records = new ArrayList<>();
    engine.rejected(RejectedFilter.ALL, records::add);
    return records;
  }

  /** Why a table needs repair, or nothing. */
  List<Gap.Kind> gaps(String table) {
    return engine.status().stream()
        .filter(status -> status.table().equals(table))
        .flatMap(status -> status.reasons().stream())
        .map(Health.Reason::kind)
        .toList();
  }

  /** The rows of a query, sorted, each as its values joined by {@code |}. */
  List<String> rows(String query) {
    return database.rows(query).stream()
        .map(row -> row.stream().map(String::valueOf).collect(Collectors.joining("|")))
        .sorted()
        .toList();
  }

  @Override
  public void close() {
    engine.close();
    database.close();
  }
}
