package io.tailrace.source.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Secrecy;
import io.tailrace.rules.Rules;
import io.tailrace.source.Source;
import io.tailrace.sql.JdbcDestination;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.lang.reflect.Proxy;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RepairSweepTest {
  private static final int ROWS = 30_000;

  private final AtomicInteger rowsRead = new AtomicInteger();

  @Test
  void readsMostRowsOnceWhenAllOfThemDiffer() throws InterruptedException {
    try (TestDatabase source = Server.POSTGRES.newDatabase();
        TestDatabase copy = Server.POSTGRES.newDatabase();
        Engine engine =
            new Engine(new JdbcDestination(Connector.of(copy.url())), Rules.NONE, Secrecy.NONE)) {
      source.execute(
          "CREATE TABLE numbered (id int PRIMARY KEY)",
          "INSERT INTO numbered SELECT generate_series(1, %d)".formatted(ROWS));
      Verifier.Request load =
          new Verifier.Request(List.of(), Verifier.Action.REPAIR, Duration.ZERO, 0);
      new Verifier(
              new Source(Connector.of(source.url()), ""), engine, Connector.of(copy.url()), load)
          .run(table -> {});
      source.execute("ALTER TABLE numbered ADD late int DEFAULT 1");
      Source counted = new Source(counting(Connector.class, Connector.of(source.url())), "");
      // So short a run has slices of at most 10,000 rows, and only the first is read twice.
      ScheduledRepair.Limits limits =
          new ScheduledRepair.Limits(Deadline.after(Duration.ofSeconds(10)), 1_000_000);

      new ScheduledRepair(counted, engine, Connector.of(copy.url()), limits).run();

      assertThat(copy.values("SELECT sum(late) FROM numbered")).containsExactly("" + ROWS);
      assertThat(rowsRead.get()).isBetween(ROWS, ROWS * 3 / 2);
    }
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
                rowsRead.incrementAndGet();
              }
              Class<?> returned = method.getReturnType();
              boolean isJdbc =
                  returned.isInterface() && returned.getPackageName().equals("java.sql");
              return result != null && isJdbc ? counting(returned, result) : result;
            }));
  }
}
