package io.tailrace.decode.format;

import io.tailrace.decode.read.Place;
import io.tailrace.decode.wal2json.LogCursor;
import io.tailrace.model.Position;
import io.tailrace.model.SourceTable;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a file of JSON or Avro records, apart from its content.
 *
 * @param name what messages call it
 * @param identity is equal when the same content comes again, and differs for new content. Records
 *     with no position of their own are told apart by it.
 * @param table the table of records that name none
 * @param written orders such records between files
 * @param firstOffset the offset of its first record, from which the others count up
 */
public record RecordFile(
    String name,
    String identity,
    @Nullable SourceTable table,
    @Nullable Instant written,
    long firstOffset) {
  /** A file that is a stream of its own. */
  public RecordFile(
      String name, String identity, @Nullable SourceTable table, @Nullable Instant written) {
    this(name, identity, table, written, 1);
  }

  /** The record of this number, counted from 1. */
  public FileRecord record(
      long number, Supplier<String> where, LogCursor cursor, Supplier<byte[]> json) {
    long sent = Place.scaled(written == null ? 0 : written.toEpochMilli(), 1_000_000);
    return new FileRecord(
        where, Position.id(identity), firstOffset + number - 1, sent, table, cursor, json);
  }
}
