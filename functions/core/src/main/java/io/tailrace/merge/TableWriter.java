package io.tailrace.merge;

import io.tailrace.schema.Edit;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.Truncation;
import java.util.List;

/**
 * Decides what each key of a table becomes. There is one for each way in which a table keeps rows.
 */
interface TableWriter {
  /** Writes changes from a stream or file, in whatever order they come. */
  void write(List<Edit> edits);

  /** Writes rows that were read from the source. They keep the positions of those they replace. */
  void repair(List<Edit> edits);

  /** Does to these stored rows what a truncation does. It covers them all. */
  void truncate(List<RowImage> rows, Truncation truncation);
}
