package io.tailrace.sql;

import io.tailrace.sql.connect.Connector;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** Opens real connections, runs some statements on each first, and counts the engine's. */
final class CountingConnector implements Connector {
  private final String url;
  private final List<String> setUp;
  private Connection latest;
  private int statements;
  private final Map<Integer, Runnable> interruptions = new HashMap<>();

  CountingConnector(String url, String... setUp) {
    this.url = url;
    this.setUp = List.of(setUp);
  }

  int statements() {
    return statements;
  }

  /** Runs something just before the nth statement from now. */
  void beforeStatement(int nth, Runnable action) {
    interruptions.put(statements + nth, action);
  }

  Connection latest() {
    return latest;
  }

  @Override
  public String url() {
    return url;
  }

  @Override
  public Connection open(Properties tuning) throws SQLException {
    Connection real = Connector.of(url).open(tuning);
    latest = real;
    try (Statement statement = real.createStatement()) {
      for (String sql : setUp) {
        statement.execute(sql);
      }
    }
    return (Connection)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) -> {
              if (method.getName().endsWith("Statement")) {
                interruptions.getOrDefault(++statements, () -> {}).run();
              }
              try {
                return method.invoke(real, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }
}
