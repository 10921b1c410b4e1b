package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.engine.Deadline;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Secrecy;
import io.tailrace.model.InvalidValue;
import io.tailrace.rules.Rules;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A network that drops packets holds neither the invocation nor the server's locks. */
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SilentNetworkTest {
  private final Topic t = Topic.keyed("t", "v:string");

  private static Engine engine(String url) {
    return new Engine(new JdbcDestination(Connector.of(url)), Rules.NONE, Secrecy.NONE);
  }

  private static void assertGivesUp(Engine engine, KafkaRecord record) {
    Instant start = Instant.now();
    assertThatThrownBy(
            () -> Copy.apply(engine, Deadline.after(Duration.ofSeconds(2)), List.of(record)))
        .isInstanceOf(DeliveryFailed.class)
        .hasMessageContaining("Nothing was set aside");
    assertThat(Instant.now()).isBefore(start.plusSeconds(15));
  }

  @OnEachServer
  void aLoginEndsAtTheDeadline(Server server) throws IOException {
    try (SilentProxy proxy = new SilentProxy(server.url());
        Engine engine = engine(proxy.url())) {
      proxy.goSilent();
      assertGivesUp(engine, t.insert(1, "a"));
    }
  }

  @Test
  void itConnectsWhileItDecodesAndBadInputDoesNotWaitForThat() throws Exception {
    try (Copy copy = new Copy(Server.POSTGRES)) {
      CountDownLatch connecting = new CountDownLatch(1);
      CompletableFuture<Void> answered = new CompletableFuture<>();
      CompletableFuture<Connection> late = new CompletableFuture<>();
      Connector real = Connector.of(copy.database.url());
      Connector slow =
          new Connector() {
            @Override
            public String url() {
              return real.url();
            }

            @Override
            public Connection open(Properties tuning) throws SQLException {
              connecting.countDown();
              answered.join();
              Connection opened = real.open(tuning);
              late.complete(opened);
              return opened;
            }
          };
      try (Engine engine = copy.secondEngine(slow)) {
        assertThatThrownBy(
                () ->
                    engine.deliver(
                        Deadline.NONE,
                        sink -> {
                          assertThat(connecting)
                              .satisfies(latch -> latch.await(10, TimeUnit.SECONDS));
                          throw new InvalidValue("it is bad");
                        }))
            .isInstanceOf(InvalidValue.class);
        assertThat(connecting.getCount()).isZero();

        answered.complete(null);
        Connection unwanted = late.get(10, TimeUnit.SECONDS);
        Copy.apply(engine, Deadline.NONE, List.of(t.insert(1, "a")));

        assertThat(copy.rows("SELECT v FROM t")).containsExactly("a");
        // Its own thread closes it, once it has set the session up.
        for (int waits = 0; waits < 1000 && !unwanted.isClosed(); waits++) {
          Thread.sleep(10);
        }
        assertThat(unwanted.isClosed()).isTrue();
      }
    }
  }

  @OnEachServer
  void sendingALargeRowEndsAtTheDeadline(Server server) throws IOException {
    try (Copy copy = new Copy(server);
        SilentProxy proxy = new SilentProxy(copy.database.url());
        Engine engine = engine(proxy.url())) {
      Copy.apply(engine, Deadline.NONE, List.of(t.insert(1, "a")));
      proxy.goSilentAt("xxxxxxxx");
      assertGivesUp(engine, t.insert(2, "x".repeat(12 << 20)));
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void closingNeedsNoAnswer(Server server) throws IOException {
    try (Copy copy = new Copy(server);
        SilentProxy proxy = new SilentProxy(copy.database.url())) {
      try (Engine engine = engine(proxy.urlWithTls())) {
        Copy.apply(engine, Deadline.NONE, List.of(t.insert(1, "a")));
        proxy.goSilent();
      }
      assertThat(copy.rows("SELECT v FROM t")).containsExactly("a");
    }
  }

  /** It takes the half minute that the server waits, so it runs on one server. */
  @Test
  void aLostTransactionGivesUpItsLocks() throws IOException {
    try (Copy copy = new Copy(Server.mysqlFamily());
        SilentProxy proxy = new SilentProxy(copy.database.url());
        Engine engine = engine(proxy.url())) {
      Copy.apply(engine, Deadline.NONE, List.of(t.insert(1, "a")));
      KafkaRecord update = t.update(1, "b");
      proxy.goSilentAt("COMMIT");
      assertGivesUp(engine, update);

      copy.apply(update);
      assertThat(copy.rows("SELECT v FROM t")).containsExactly("b");
    }
  }

  @OnEachServer
  void aBulkLoadThatIsCutOffIsSentAgain(Server server) throws IOException {
    try (Copy copy = new Copy(server);
        SilentProxy proxy = new SilentProxy(copy.database.url());
        Engine engine = engine(proxy.url())) {
      proxy.cutAt("in the middle");
      Copy.apply(
          engine,
          Deadline.NONE,
          IntStream.range(0, 2000)
              .mapToObj(id -> t.insert(id, id == 1500 ? "in the middle" : "a"))
              .toList());
      assertThat(proxy.hasCut()).isTrue();
      assertThat(copy.rows("SELECT count(*) FROM t")).containsExactly("2000");
      assertThat(copy.rejected()).isEmpty();
    }
  }
}
