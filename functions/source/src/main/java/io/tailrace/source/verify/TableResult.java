package io.tailrace.source.verify;

import java.util.List;

/**
 * How one destination table compares with its sources.
 *
 * @param otherRows the rows of a merged table that other sources wrote, which are not compared
 * @param changing rows that changed on both sides at every look, and so could not be judged
 * @param settled the set-aside records that the repair made needless, and removed
 * @param reshaped how its types and key differed, before the repair changed them
 * @param differences the first few
 * @param problems how its types or key differ, or why some of it could not be compared or repaired
 */
public record TableResult(
    String table,
    List<String> sources,
    long sourceRows,
    long destinationRows,
    long otherRows,
    long missing,
    long extra,
    long different,
    long changing,
    long repaired,
    long settled,
    List<String> reshaped,
    List<Difference> differences,
    List<String> problems) {

  public long found() {
    return missing + extra + different;
  }

  /** Whether it was equal, or has been made so. */
  public boolean passed() {
    return found() == repaired && changing == 0 && problems.isEmpty();
  }
}
