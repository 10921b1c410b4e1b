package io.tailrace.sql.dialect;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A connection to nothing. Every write succeeds and every table is empty. A query without a table,
 * such as one for the server's settings, has one row of harmless values.
 */
public interface NullConnection extends Connection {
  static Connection open() {
    return new Answers("").as(NullConnection.class);
  }

  /** Takes a moment, as a server does, since the caller acts otherwise while it waits for one. */
  static void answer() {
    LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(500));
  }

  /** Plays a connection, a statement or a result. */
  final class Answers implements InvocationHandler {
    private final String sql;
    private boolean hasRow;

    private Answers(String sql) {
      this.sql = sql;
      hasRow = !sql.contains("FROM");
    }

    private <T> T as(Class<T> type) {
      return type.cast(
          Proxy.newProxyInstance(
              NullConnection.class.getClassLoader(), new Class<?>[] {type}, this));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) {
      Object first = arguments == null ? null : arguments[0];
      Class<?> type = method.getReturnType();
      return switch (method.getName()) {
        case "next" -> takeRow();
        case "getUpdateCount" -> UpdateCounts.UNKNOWN;
        case "getString" -> "none";
        case "getLong" -> (long) Integer.MAX_VALUE;
        case "unwrap" -> as((Class<?>) Objects.requireNonNull(first));
        default ->
            type.isInterface()
                ? new Answers(first instanceof String text ? text : sql).as(type)
                : defaultOf(type);
      };
    }

    private boolean takeRow() {
      boolean had = hasRow;
      hasRow = false;
      return had;
    }

    private static @Nullable Object defaultOf(Class<?> type) {
      return type == void.class ? null : Array.get(Array.newInstance(type, 1), 0);
    }
  }
}
