package io.tailrace.source.verify;

import org.jspecify.annotations.Nullable;

/**
 * What the scheduled repair remembers of one table. It is stored as JSON, under these names. Times
 * are in epoch milliseconds.
 *
 * @param provedAt when the last pass that ended equal began, or else when the table was first seen
 * @param triedAt when its last pass ended, however it went, or when it last lost its place
 * @param fingerprint the source's catalog when that pass began
 * @param setAside how many set-aside records that pass left
 * @param marked whether it left a mark, as another source's or a failed repair's
 * @param stalls the tries used up since the table last made progress
 * @param pass the pass that is under way
 */
record TurnNote(
    long provedAt,
    long triedAt,
    String fingerprint,
    long setAside,
    boolean marked,
    int stalls,
    @Nullable Pass pass) {

  /** A turn that begins late may only lack time, so it keeps its place for one more. */
  private static final int TRIES = 2;

  /** What a pass is doing. */
  enum Stage {
    COMPARE,
    FILL_KEY,
    MEND,
    /** A user's triggers and foreign keys can reach other rows than those that were mended. */
    RECHECK;

    boolean mends() {
      return this == FILL_KEY || this == MEND;
    }
  }

  /**
   * One comparison or repair of the whole table.
   *
   * @param repair the repair's id, or 0
   * @param settlesUpTo see {@link TableRepair#finish}
   * @param clean whether every slice so far was judged, and is equal or has been made so
   */
  record Pass(
      Stage stage,
      long began,
      String fingerprint,
      long repair,
      long settlesUpTo,
      boolean clean,
      TableWalk.Place place) {

    Pass at(TableWalk.Place next, boolean stillClean) {
      return new Pass(stage, began, fingerprint, repair, settlesUpTo, clean && stillClean, next);
    }
  }

  TurnNote during(Pass current) {
    return new TurnNote(provedAt, triedAt, fingerprint, setAside, marked, 0, current);
  }

  /** How things stand if the turn that begins now gets nowhere. A whole run uses up all tries. */
  TurnNote stalled(boolean hasWholeRun) {
    int used = stalls + (hasWholeRun ? TRIES - stalls % TRIES : 1);
    long tried = used % TRIES == 0 ? System.currentTimeMillis() : triedAt;
    return new TurnNote(provedAt, tried, fingerprint, setAside, marked, used, pass);
  }

  boolean hasLostItsPlace() {
    return stalls >= TRIES;
  }
}
