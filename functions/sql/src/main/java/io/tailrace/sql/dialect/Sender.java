package io.tailrace.sql.dialect;

import io.tailrace.concurrent.Threads;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Waits for the server on a thread of its own, so that the caller can get the next statements
 * ready. JDBC has no call that returns before the answer.
 */
public final class Sender {
  /** One exchange with the server. */
  public interface Exchange {
    void run() throws SQLException;
  }

  /** Stands for all the exchanges that were submitted before it was made. */
  public static final class Receipt {
    private final CompletableFuture<Void> last;

    private Receipt(CompletableFuture<Void> last) {
      this.last = last;
    }

    public boolean isDone() {
      return last.isDone();
    }

    /** Waits for them, and says whether all succeeded. */
    public boolean succeeded() {
      return last.handle((nothing, failure) -> failure == null).join();
    }
  }

  private final Executor inOrder =
      new ThreadPoolExecutor(
          0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Threads.daemons("sender"));
  private CompletableFuture<Void> last = CompletableFuture.completedFuture(null);
  private volatile @Nullable Thread thread;

  /** Runs an exchange after those before it, unless one of them fails. */
  void submit(Exchange exchange) {
    last =
        last.thenRunAsync(
            () -> {
              thread = Thread.currentThread();
              try {
                exchange.run();
              } catch (SQLException e) {
                throw new CompletionException(e);
              }
            },
            inOrder);
  }

  Receipt receipt() {
    return new Receipt(last);
  }

  /** Waits for all exchanges, and throws the first failure until it is {@link #forget}ten. */
  void await() throws SQLException {
    try {
      Threads.await(last);
    } catch (CompletionException e) {
      if (e.getCause() instanceof SQLException failure) {
        throw failure;
      }
      throw e;
    }
  }

  /** Waits for all exchanges, however they end. */
  void forget() {
    Threads.awaitEnd(last);
    last = CompletableFuture.completedFuture(null);
  }

  boolean isCallingThread() {
    return Thread.currentThread().equals(thread);
  }
}
