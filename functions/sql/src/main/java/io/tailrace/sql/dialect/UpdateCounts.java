package io.tailrace.sql.dialect;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** The row counts of statements that go to the server together. */
public final class UpdateCounts {
  /** More rows than any statement has, so that none seems to be missing. */
  private static final int UNKNOWN = Integer.MAX_VALUE;

  private final List<Integer> counts = new ArrayList<>();
  private final Map<Integer, String> texts = new HashMap<>();
  private final BitSet givesText = new BitSet();
  private int expected;

  /**
   * Registers the next statement, whose count can be read after {@link #collect}. One that was
   * dropped unanswered has {@link #UNKNOWN}.
   */
  public IntSupplier next() {
    int place = expected++;
    return () -> place < counts.size() ? counts.get(place) : UNKNOWN;
  }

  /** Makes the last statement a query for at most one text, and returns that text. */
  public Supplier<Optional<String>> textOfLast() {
    int place = expected - 1;
    givesText.set(place);
    return () -> Optional.ofNullable(texts.get(place));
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
      if (count < 0) {
        ResultSet result = executed.getResultSet();
        if (result.next()) {
          // Any other query gives its count as its one value.
          if (givesText.get(i)) {
            texts.put(i, result.getString(1));
          } else {
            count = result.getInt(1);
          }
        }
      }
      counts.add(count);
      executed.getMoreResults();
    }
  }
}
