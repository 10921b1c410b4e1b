package io.tailrace.source.verify;

import java.util.List;

/**
 * How one destination table compares with its sources.
 *
 * @param changing rows that changed on both sides at every look, and so could not be judged
 * @param differences the first few
 * @param problems why the table could not be compared, or some of its rows not be repaired
 */
public record TableResult(
    String table,
    List<String> sources,
    long sourceRows,
    long destinationRows,
    long missing,
    long extra,
    long different,
    long changing,
    long repaired,
    List<Difference> differences,
    List<String> problems) {

  public long found() {
    return missing + extra + different;
  }

  /** Whether it was equal, or has been made so. */
  public boolean passed() {
    return found() == repaired && problems.isEmpty();
  }
}
