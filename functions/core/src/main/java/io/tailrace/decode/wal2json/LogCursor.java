package io.tailrace.decode.wal2json;

/**
 * What a wal2json record's position needs from the records before it.
 *
 * @param commit the LSN after its transaction's commit, or 0 if that was not seen
 * @param index how many changes of the transaction came before
 */
public record LogCursor(long commit, long index) {
  public static final LogCursor NONE = new LogCursor(0, 0);
}
