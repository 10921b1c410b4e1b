package io.tailrace.decode;

import io.tailrace.model.SourceTable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a file of JSON records, apart from its content.
 *
 * @param name what messages call it
 * @param identity is equal when the same content comes again, and differs for new content. Records
 *     with no position of their own are told apart by it.
 * @param table the table of records that name none
 * @param written orders such records between files
 * @param firstOffset the offset of its first record, from which the others count up
 */
public record JsonFile(
    String name,
    String identity,
    @Nullable SourceTable table,
    @Nullable Instant written,
    long firstOffset) {
  /** A file that is a stream of its own. */
  public JsonFile(
      String name, String identity, @Nullable SourceTable table, @Nullable Instant written) {
    this(name, identity, table, written, 1);
  }
}
