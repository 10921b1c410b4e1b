package io.tailrace.cli.input;

import io.tailrace.model.DecodeContext;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * A pipe whose writer may go quiet for hours. What has been read is committed before a long wait,
 * but not in each of the short gaps of a busy pipe, which would cut the batches small.
 */
final class LiveStream extends ProxyInputStream {
  private static final Duration QUIET = Duration.ofMillis(50);
  private static final Duration LONGEST_UNCOMMITTED = Duration.ofSeconds(1);
  private static final Duration POLL = Duration.ofNanos(200_000);

  private final DecodeContext sink;
  private long lastCommit = System.nanoTime();

  LiveStream(InputStream pipe, DecodeContext sink) {
    super(pipe);
    this.sink = sink;
  }

  @Override
  protected void beforeRead(int bytes) throws IOException {
    long start = System.nanoTime();
    while (available() == 0) {
      long now = System.nanoTime();
      if (now - start > QUIET.toNanos() || now - lastCommit > LONGEST_UNCOMMITTED.toNanos()) {
        sink.flush();
        lastCommit = System.nanoTime();
        return;
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }
}
