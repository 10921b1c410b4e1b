package io.tailrace.sql.dialect;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/** The row counts of statements that go to the server together. */
public final class UpdateCounts {
  private final List<Integer> counts = new ArrayList<>();
  private int expected;

  /** Registers the next statement, whose count can be read after {@link #collect}. */
  public IntSupplier next() {
    int place = expected++;
    return () -> counts.get(place);
  }

  public boolean isEmpty() {
    return expected == 0;
  }

  /** Reads every result, which is also what brings the error of a later statement to light. */
  public void collect(Statement executed) throws SQLException {
    for (int i = 0; i < expected; i++) {
      counts.add(executed.getUpdateCount());
      executed.getMoreResults();
    }
  }
}
