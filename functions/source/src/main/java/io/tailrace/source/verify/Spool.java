package io.tailrace.source.verify;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.function.Consumer;
import org.apache.commons.io.output.DeferredFileOutputStream;

/** Traces in the order written: in memory while they are few, then in a private temporary file. */
final class Spool implements AutoCloseable {
  private static final int BYTES_IN_MEMORY = 16 << 10;

  private final DeferredFileOutputStream store =
      DeferredFileOutputStream.builder()
          .setThreshold(BYTES_IN_MEMORY)
          .setPrefix("tailrace-verify")
          .get();
  private final OutputStream out = new BufferedOutputStream(store);
  private long count;
  private long checksum;

  void add(Trace trace) {
    try {
      out.write(trace.encode());
    } catch (IOException e) {
      throw failure(e);
    }
    count++;
    checksum += (trace.id() | 1) * (trace.source() + trace.copy());
  }

  long count() {
    return count;
  }

  /** Whether both hold the same rows, in whatever order and from whichever side. */
  boolean matches(Spool other) {
    return count == other.count && checksum == other.checksum;
  }

  /** Nothing can be added after the first call. */
  void forEach(Consumer<Trace> each) {
    try {
      out.close();
      try (DataInputStream in =
          new DataInputStream(new BufferedInputStream(store.toInputStream()))) {
        for (long i = 0; i < count; i++) {
          each.accept(Trace.read(in));
        }
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Hands over every trace, and the last page too. */
  void sendTo(Pages<Trace> pages) {
    forEach(pages::add);
    pages.flush();
  }

  @Override
  public void close() {
    try {
      store.close();
      if (!store.isInMemory()) {
        Files.deleteIfExists(store.getPath());
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static UncheckedIOException failure(IOException cause) {
    return new UncheckedIOException(
        "Cannot keep row digests in " + System.getProperty("java.io.tmpdir"), cause);
  }
}
