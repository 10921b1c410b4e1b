package io.tailrace.source.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Secrecy;
import io.tailrace.rules.Rules;
import io.tailrace.source.Source;
import io.tailrace.sql.JdbcDestination;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.lang.reflect.Proxy;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RepairSweepTest {
  private static final int ROWS = 20_000;

  /** It is past the first slice, and not in the first page under a lock. */
  private static final int LATE_ROW = 5_500;

  private final TestDatabase source = Server.POSTGRES.newDatabase();
  private final AtomicInteger rowsRead = new AtomicInteger();
  private IntConsumer afterRead = count -> {};

  @AfterEach
  void dropSource() {
    source.close();
  }

  @OnEachServer
  void readsMostRowsOnceWhenAllOfThemDiffer(Server server) throws InterruptedException {
    try (TestDatabase copy = loaded(server)) {
      source.execute("ALTER TABLE numbered ADD late int DEFAULT 1");

      repair(copy);

      assertThat(copy.values("SELECT sum(late) FROM numbered")).containsExactly("" + ROWS);
      assertThat(rowsRead.get()).isBetween(ROWS, ROWS * 5 / 4);
    }
  }

  @Test
  void growsTheTableForAValueInALaterPage() throws InterruptedException {
    try (TestDatabase copy = loaded(Server.mysqlFamily())) {
      String large = "9".repeat(70);
      source.execute(
          "ALTER TABLE numbered ADD late numeric DEFAULT 1",
          "UPDATE numbered SET late = %s WHERE id = %d".formatted(large, LATE_ROW));

      repair(copy);

      assertThat(copy.values("SELECT count(*) FROM numbered WHERE late = 1"))
          .containsExactly("" + (ROWS - 1));
      assertThat(copy.values("SELECT late FROM numbered WHERE id = " + LATE_ROW))
          .containsExactly(large);
    }
  }

  @OnEachServer
  void aRefusedRowKeepsNoOtherPageOut(Server server) throws InterruptedException {
    try (TestDatabase copy = loaded(server)) {
      copy.execute("ALTER TABLE numbered ADD CHECK (v = 0)");
      source.execute(
          "ALTER TABLE numbered ADD late int DEFAULT 1",
          "UPDATE numbered SET v = 1 WHERE id = " + LATE_ROW);

      repair(copy);

      assertThat(copy.values("SELECT id FROM numbered WHERE late IS NULL"))
          .containsExactly("" + LATE_ROW);
    }
  }

  @OnEachServer
  void givesWayToDdlThatItsOwnReadsAreQueuedBehind(Server server) throws InterruptedException {
    try (TestDatabase copy = loaded(server)) {
      source.execute("ALTER TABLE numbered ADD late int DEFAULT 1");
      Thread user = new Thread(() -> copy.execute("ALTER TABLE numbered ADD mine int"));
      afterRead =
          count -> {
            // The first slice is read twice, so this is the second page of the second.
            if (count == 6_500) {
              user.start();
              LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(40));
            }
          };

      repair(copy);

      user.join();
      assertThat(copy.values("SELECT sum(late) FROM numbered WHERE mine IS NULL"))
          .containsExactly("" + ROWS);
    }
  }

  private TestDatabase loaded(Server server) throws InterruptedException {
    source.execute(
        "CREATE TABLE numbered (id int PRIMARY KEY, v int DEFAULT 0)",
        "INSERT INTO numbered SELECT generate_series(1, %d)".formatted(ROWS));
    TestDatabase copy = server.newDatabase();
    Verifier.Request load =
        new Verifier.Request(List.of(), Verifier.Action.REPAIR, Duration.ZERO, 0);
    try (Engine engine = engine(copy)) {
      new Verifier(
              new Source(Connector.of(source.url()), ""), engine, Connector.of(copy.url()), load)
          .run(table -> {});
    }
    return copy;
  }

  private void repair(TestDatabase copy) throws InterruptedException {
    Source counted = new Source(counting(Connector.class, Connector.of(source.url())), "");
    ScheduledRepair.Limits limits =
        new ScheduledRepair.Limits(Deadline.after(Duration.ofMinutes(1)), 1_000_000);
    try (Engine engine = engine(copy)) {
      new ScheduledRepair(counted, engine, Connector.of(copy.url()), limits).run();
    }
  }

  private static Engine engine(TestDatabase copy) {
    return new Engine(new JdbcDestination(Connector.of(copy.url())), Rules.NONE, Secrecy.NONE);
  }

  /** Counts the rows of every result that is reached from the target. */
  private <T> T counting(Class<T> type, Object target) {
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              Object result = method.invoke(target, arguments);
              if (type == ResultSet.class && method.getName().equals("next")) {
                afterRead.accept(rowsRead.incrementAndGet());
              }
              Class<?> returned = method.getReturnType();
              boolean isJdbc =
                  returned.isInterface() && returned.getPackageName().equals("java.sql");
              return result != null && isJdbc ? counting(returned, result) : result;
            }));
  }
}
