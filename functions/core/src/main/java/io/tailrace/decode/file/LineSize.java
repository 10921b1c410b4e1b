package io.tailrace.decode.file;

import io.tailrace.decode.dms.UnreadableFile;
import io.tailrace.model.Rejection.Reason;

/** Adds up the text and bytes of one line, and refuses it before it can exhaust the memory. */
final class LineSize {
  /** A value is copied several times on its way to the database. */
  private static final long LARGEST = Runtime.getRuntime().maxMemory() / 10;

  private long line;
  private long size;

  void start(long number) {
    line = number;
    size = 0;
  }

  void add(long length) {
    size += length;
    if (size > LARGEST) {
      throw new UnreadableFile(
          Reason.UNREADABLE,
          ("line %d holds over %d million characters or bytes, a tenth of the memory. Run `tailrace replay` with"
                  + " more memory, or deliver the file without that line.")
              .formatted(line, LARGEST / 1_000_000));
    }
  }
}
