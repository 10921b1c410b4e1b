package io.tailrace.sql.dialect;

import io.tailrace.concurrent.Threads;
import io.tailrace.engine.Deadline;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Closes a connection's socket when it waits for the network past a deadline. The drivers' own
 * timeouts cover reading only. They leave out logging in, writing, and the last words of TLS.
 */
public final class SocketWatch {
  private static final Duration LONGEST_LOGIN = Duration.ofSeconds(30);
  private static final long CHECK_MILLIS = 100;

  /** The drivers make their socket factories by name, so nothing can be handed to those. */
  private static final ThreadLocal<@Nullable SocketWatch> CURRENT = new ThreadLocal<>();

  private static final ScheduledThreadPoolExecutor CHECKS =
      new ScheduledThreadPoolExecutor(1, Threads.daemons("socket-watch"));

  private final Supplier<Deadline> deadline;
  private volatile Deadline shorter = Deadline.NONE;

  public SocketWatch(Supplier<Deadline> deadline) {
    this.deadline = deadline;
  }

  /** Watches the sockets that this call opens, for as long as they last. */
  public <T> T watching(Sql.Call<T> connect) throws SQLException {
    CURRENT.set(this);
    try {
      return connect.run();
    } finally {
      CURRENT.remove();
    }
  }

  /** Limits a login, even if it has no deadline. */
  public static <T> T loggingIn(Sql.Call<T> login) throws SQLException {
    SocketWatch watch = CURRENT.get();
    if (watch == null) {
      return new SocketWatch(() -> Deadline.NONE).watching(() -> loggingIn(login));
    }
    watch.shorter = Deadline.after(LONGEST_LOGIN);
    try {
      return login.run();
    } finally {
      watch.shorter = Deadline.NONE;
    }
  }

  /** Ends all waits after this long at the latest. */
  public void endWithin(Duration time) {
    shorter = Deadline.after(time);
  }

  /** A socket that is not yet connected. */
  public static Socket newSocket() {
    SocketWatch watch = CURRENT.get();
    return watch == null ? new Socket() : watch.new Watched();
  }

  /** A socket that reaches no network. */
  public static Socket socketTo(NullServer server) {
    try {
      return Objects.requireNonNull(CURRENT.get()).new Watched(new NullSocket(server));
    } catch (SocketException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean isOverdue() {
    return shorter.remaining().isNegative() || deadline.get().remaining().isNegative();
  }

  private interface Wait {
    int run() throws IOException;
  }

  private final class Watched extends Socket {
    private final AtomicInteger waits = new AtomicInteger();
    private volatile boolean timedOut;

    Watched() {
      checkSoon();
    }

    Watched(SocketImpl inside) throws SocketException {
      super(inside);
      checkSoon();
    }

    private void checkSoon() {
      var unused = CHECKS.schedule(this::check, CHECK_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** An idle socket stays open, since the next invocation brings a new deadline. */
    private void check() {
      if (waits.get() > 0 && isOverdue()) {
        timedOut = true;
        IOUtils.closeQuietly(this);
      } else if (!isClosed()) {
        checkSoon();
      }
    }

    private int await(Wait wait) throws IOException {
      waits.incrementAndGet();
      try {
        return wait.run();
      } catch (IOException e) {
        // Not a SocketTimeoutException, after which the PostgreSQL driver would read again.
        throw timedOut ? new SocketException("the server did not answer in time") : e;
      } finally {
        waits.decrementAndGet();
      }
    }

    @Override
    public void connect(SocketAddress address, int timeout) throws IOException {
      await(
          () -> {
            super.connect(address, timeout);
            return 0;
          });
    }

    @Override
    public InputStream getInputStream() throws IOException {
      return new FilterInputStream(super.getInputStream()) {
        @Override
        public int read() throws IOException {
          return await(in::read);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
          return await(() -> in.read(bytes, offset, length));
        }

        @Override
        public long skip(long count) throws IOException {
          return await(() -> (int) in.skip(Math.min(count, Integer.MAX_VALUE)));
        }
      };
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
      return new FilterOutputStream(super.getOutputStream()) {
        @Override
        public void write(int value) throws IOException {
          write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
          await(
              () -> {
                out.write(bytes, offset, length);
                return length;
              });
        }
      };
    }
  }
}
