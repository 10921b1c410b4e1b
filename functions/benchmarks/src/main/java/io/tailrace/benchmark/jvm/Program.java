package io.tailrace.benchmark.jvm;

import java.io.Serializable;

/** What a contender does, inside the JVM that it is given. Its input must be serializable. */
public interface Program<T> extends AutoCloseable {
  /** Returns once all of the input is committed. */
  void run(T input) throws Exception;

  @Override
  default void close() throws Exception {}

  /** All that another JVM must be sent to start a program. */
  interface Starter<T> extends Serializable {
    Program<T> start() throws Exception;
  }
}
