package io.tailrace.concurrent;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;

/** Starts background threads, and waits for their work. */
public final class Threads {
  private Threads() {}

  /** Makes threads that do not keep a finished command running. */
  public static ThreadFactory daemons(String job) {
    return work -> {
      Thread thread = new Thread(work, "tailrace-" + job);
      thread.setDaemon(true);
      return thread;
    };
  }

  /** Starts work on a thread of its own. */
  public static CompletableFuture<Void> start(String job, Runnable work) {
    return CompletableFuture.runAsync(work, newThread(job));
  }

  /** The same for work with a result. */
  public static <T> CompletableFuture<T> supply(String job, Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, newThread(job));
  }

  private static Executor newThread(String job) {
    return task -> daemons(job).newThread(task).start();
  }

  /** Waits for work, and fails as if this thread had done it. */
  public static <T> T await(CompletableFuture<T> work) {
    try {
      return work.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** Waits for work whose failure is reported elsewhere, or no longer matters. */
  public static void awaitEnd(CompletableFuture<?> work) {
    work.exceptionally(failure -> null).join();
  }
}
