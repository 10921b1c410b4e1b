package io.tailrace.merge;

import io.tailrace.schema.Key;
import io.tailrace.storage.RowVersion;
import java.util.List;

/** Finds a table's rows by the values at some places, whether or not an index has them. */
public interface RowSearch {
  /** Whether the table has more than so many rows. It reads no more than that. */
  boolean hasMoreThan(int rows);

  /** How many rows have any of these matches. */
  long count(List<KeyColumns.Match> matches);

  /** The versions of the matching rows, or of the latest if there are very many. */
  List<RowVersion> latest(int[] places, Key values);

  void delete(int[] places, Key values);
}
