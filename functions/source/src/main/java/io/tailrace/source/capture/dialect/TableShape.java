package io.tailrace.source.capture.dialect;

import io.tailrace.model.Gap;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What the source's catalog says of a table, kept from run to run because some statements change
 * rows without firing a trigger or setting a timestamp. It is stored as JSON, under these names.
 *
 * @param lastColumn the number of the newest column, since numbers are never used again
 * @param lastFilledColumn the same among the columns that give old rows a value, or 0
 * @param partitionFiles each partition's id with that of its file, which a truncation replaces
 */
public record TableShape(int lastColumn, int lastFilledColumn, List<String> partitionFiles) {
  /**
   * The signs that rows have changed unseen since an earlier look.
   *
   * @param truncated the ids of the partitions whose new file a recorded truncate explains
   */
  public List<Gap> gapsSince(TableShape earlier, Set<String> truncated) {
    List<Gap> gaps = new ArrayList<>();
    if (lastFilledColumn > earlier.lastColumn) {
      gaps.add(
          new Gap(
              Gap.Kind.SCHEMA_CHANGE,
              "default",
              "A column with a default was added, and capture does not see old rows take it."));
    }
    if (earlier.partitionFiles.stream()
        .filter(entry -> !truncated.contains(entry.substring(0, entry.indexOf(' '))))
        .anyMatch(entry -> !partitionFiles.contains(entry))) {
      gaps.add(
          new Gap(
              Gap.Kind.ROWS_REMOVED,
              "partition",
              "A partition was truncated, detached, dropped or rewritten, which fires no trigger."));
    }
    return gaps;
  }
}
