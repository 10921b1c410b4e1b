package io.tailrace.sql.dialect;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/** The row counts of statements that go to the server together. */
public final class UpdateCounts {
  /** More rows than any statement has, so that none seems to be missing. */
  static final int UNKNOWN = Integer.MAX_VALUE;

  private final List<Integer> counts = new ArrayList<>();
  private int expected;

  /**
   * Registers the next statement, whose count can be read after {@link #collect}. One that was
   * dropped unanswered has {@link #UNKNOWN}.
   */
  public IntSupplier next() {
    int place = expected++;
    return () -> place < counts.size() ? counts.get(place) : UNKNOWN;
  }

  public static IntSupplier sum(List<IntSupplier> parts) {
    return () -> (int) Math.min(UNKNOWN, parts.stream().mapToLong(IntSupplier::getAsInt).sum());
  }

  public boolean isEmpty() {
    return expected == 0;
  }

  /** Reads every result, which is also what brings the error of a later statement to light. */
  public void collect(Statement executed) throws SQLException {
    for (int i = 0; i < expected; i++) {
      int count = executed.getUpdateCount();
      // A query gives its count as its one value.
      counts.add(
          count >= 0 ? count : Sql.read(executed.getResultSet(), row -> row.getInt(1)).get(0));
      executed.getMoreResults();
    }
  }
}
