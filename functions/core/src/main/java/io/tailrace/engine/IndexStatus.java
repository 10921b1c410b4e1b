package io.tailrace.engine;

import java.util.List;

/**
 * How far one index of the rules has come.
 *
 * @param columns as the rule names them
 * @param reason why it is not ready, or empty
 */
public record IndexStatus(String table, List<String> columns, State state, String reason) {
  /** Any state but the first may change at the next try. */
  public enum State {
    READY,
    /** Another connection is building this table's indexes. */
    BUILDING,
    /** The table does not have all of its columns. */
    WAITING,
    FAILED
  }
}
