package io.tailrace.sql;

import io.tailrace.engine.DestinationException;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.schema.Key;
import io.tailrace.sql.SecondConnection.Timing;
import io.tailrace.sql.dialect.Statements;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Deals one try's rows to the first connection and the {@link SecondConnection}. The second takes
 * only new rows, and whatever follows for their keys, so no key is written by both.
 *
 * <p>The second commits first, with its tables' states. To other writers that is a commit like any
 * other, so no stored row is ever past its table's watermark. Markers, checkpoints and set-aside
 * records go with the first connection, and if that fails, the batch comes again in whole.
 */
final class Lanes {
  /** An update or a delete costs a server about twice an insert. */
  private static final int COST_OF_CHANGE = 2;

  private final Session first;
  private final @Nullable SecondConnection spare;
  private boolean mayShare;

  /** For each table that may be shared, the connection that has written each key. */
  private final Map<Long, Map<Key, Session>> writers = new HashMap<>();

  private final Set<Long> shared = new HashSet<>();
  private @Nullable Session second;

  /** How much more work the first connection has been given than the second. */
  private long lead;

  private final long beganNanos = System.nanoTime();
  private long filledNanos = beganNanos;

  /** Gives all rows to one connection. */
  Lanes(Session only) {
    first = only;
    spare = null;
  }

  Lanes(Session first, SecondConnection spare, boolean mayShare) {
    this.first = first;
    this.spare = spare;
    this.mayShare = mayShare && spare.isWanted();
  }

  /** Lets the second connection write to a table, if its rows do not depend on each other. */
  void share(long table, BooleanSupplier hasIndependentRows) {
    if (mayShare && hasIndependentRows.getAsBoolean()) {
      writers.put(table, new HashMap<>());
    }
  }

  /** Deals rows whose keys should have none yet, to the connection that has less to do. */
  <T> Map<Statements, List<T>> dealNew(long table, List<T> rows, Function<T, Key> key) {
    Session lane = first;
    if (mayShare && spare().isWantedFor(rows.size()) && lead > 0 && writers.containsKey(table)) {
      // The first connection need not wait while these rows are encoded.
      first.statements().sendAhead();
      second = second != null ? second : spare().open().orElse(null);
      if (second != null) {
        shared.add(table);
        lane = second;
      }
    }
    return deal(table, rows, key, lane, 1);
  }

  /** Deals updates or deletes. */
  <T> Map<Statements, List<T>> deal(long table, List<T> rows, Function<T, Key> key) {
    return deal(table, rows, key, first, COST_OF_CHANGE);
  }

  @SuppressWarnings("ReferenceEquality") // A session is one connection.
  private <T> Map<Statements, List<T>> deal(
      long table, List<T> rows, Function<T, Key> key, Session unlessWritten, int cost) {
    Map<Key, Session> written = writers.get(table);
    if (written == null) {
      return Map.of(first.statements(), rows);
    }
    Map<Statements, List<T>> dealt = new LinkedHashMap<>();
    for (T row : rows) {
      Session writer = written.computeIfAbsent(key.apply(row), unwritten -> unlessWritten);
      dealt.computeIfAbsent(writer.statements(), none -> new ArrayList<>()).add(row);
      lead += writer == first ? cost : -cost;
    }
    return dealt;
  }

  /** The first connection cannot see the second's rows, and might wait for their locks. */
  void checkRead() {
    if (second != null) {
      throw startOver();
    }
  }

  /** Has the first connection write everything, and fails the try if it is too late for that. */
  void keepToFirst() {
    if (second != null) {
      throw startOver();
    }
    mayShare = false;
  }

  void sendAhead() {
    first.statements().sendAhead();
    if (second != null) {
      second.statements().sendAhead();
    }
  }

  /**
   * Commits the second connection's rows, while the first goes on with its own.
   *
   * @param tables all that this try writes, in the order of their locks
   */
  void commitSecond(Map<Long, TableTransaction> tables) {
    Session other = second;
    if (other == null) {
      return;
    }
    first.statements().sendAhead();
    try {
      List<BooleanSupplier> replaced = new ArrayList<>();
      for (Map.Entry<Long, TableTransaction> table : tables.entrySet()) {
        if (shared.contains(table.getKey())) {
          replaced.add(other.catalog().states().replace(table.getKey(), table.getValue().state()));
        }
      }
      other.statements().flush();
      if (!replaced.stream().allMatch(BooleanSupplier::getAsBoolean)) {
        throw startOver();
      }
      other.commit();
    } catch (SQLException leftForOneConnectionToExplain) {
      throw startOver();
    }
    second = null;
    shared.forEach(table -> Objects.requireNonNull(tables.get(table)).committedInPart());
  }

  /** Notes that a batch that was sent in pieces now has all its changes. */
  void filled() {
    filledNanos = System.nanoTime();
  }

  /** Ends the try, whose times tell whether the next ones should be shared. */
  void commitFirst() throws SQLException {
    long writtenNanos = System.nanoTime();
    first.commit();
    if (shared.isEmpty()) {
      spare()
          .committedAlone(
              new Timing(
                  Duration.ofNanos(filledNanos - beganNanos),
                  Duration.ofNanos(writtenNanos - filledNanos),
                  Duration.ofNanos(System.nanoTime() - writtenNanos),
                  first.sql().roundTrip()));
    } else {
      spare().committedShared();
    }
  }

  private SecondConnection spare() {
    return Objects.requireNonNull(spare);
  }

  private DestinationException startOver() {
    spare().failed();
    return new DestinationException(Fault.CONFLICT, "the batch needs one connection to itself");
  }
}
