package io.tailrace.sql;

import io.tailrace.engine.DestinationException;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.schema.Key;
import io.tailrace.sql.dialect.Statements;
import java.sql.SQLException;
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
  private @Nullable SecondConnection offered;

  /** For each table that may be shared, the connection that has written each key. */
  private final Map<Long, Map<Key, Session>> writers = new HashMap<>();

  private final Set<Long> shared = new HashSet<>();
  private @Nullable Session second;

  /** How much more work the first connection has been given than the second. */
  private long lead;

  /** Without an offer, all rows go to the first connection. */
  Lanes(Session first, @Nullable SecondConnection offered) {
    this.first = first;
    this.offered = offered;
  }

  /** Lets the second connection write to a table, if its rows do not depend on each other. */
  void share(long table, BooleanSupplier hasIndependentRows) {
    if (offered != null && hasIndependentRows.getAsBoolean()) {
      writers.put(table, new HashMap<>());
    }
  }

  /** Deals rows whose keys should have none yet, to the connection that has less to do. */
  <T> Map<Statements, List<T>> dealNew(long table, List<T> rows, Function<T, Key> key) {
    Session lane = first;
    if (offered != null
        && offered.isWantedFor(rows.size())
        && lead > 0
        && writers.containsKey(table)) {
      // The first connection need not wait while these rows are encoded.
      first.statements().sendAhead();
      second = second != null ? second : offered.open().orElse(null);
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
    offered = null;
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

  boolean hasShared() {
    return !shared.isEmpty();
  }

  private DestinationException startOver() {
    Objects.requireNonNull(offered).failed();
    return new DestinationException(Fault.CONFLICT, "the batch needs one connection to itself");
  }
}
