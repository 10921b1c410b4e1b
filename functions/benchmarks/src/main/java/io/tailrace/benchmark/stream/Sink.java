package io.tailrace.benchmark.stream;

import io.tailrace.benchmark.Contender.Work;
import io.tailrace.benchmark.jvm.Jvm;
import java.io.IOException;
import java.util.function.Function;

/** Something that writes changes to a database. */
interface Sink extends AutoCloseable {
  /** Does what is not timed, and returns the work that ends with the last commit. */
  Work prepare(Supply.Input input) throws Exception;

  @Override
  default void close() throws Exception {}

  /** A program in a contender's JVM, and the form in which it takes the changes. */
  record Hosted<T>(Jvm.Guest<T> program, Function<Supply.Input, T> form) implements Sink {
    @Override
    public Work prepare(Supply.Input input) throws IOException {
      return program.prepare(form.apply(input));
    }

    @Override
    public void close() throws IOException {
      program.close();
    }
  }
}
