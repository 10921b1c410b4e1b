package io.tailrace.benchmark.jvm;

import com.amazonaws.services.lambda.crac.Core;
import com.amazonaws.services.lambda.runtime.api.client.runtimeapi.JniHelper;
import java.io.EOFException;
import java.io.ObjectInputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The inside of a {@link Jvm}. It serves requests from its standard input until that ends. */
public final class Host {
  private final Map<Integer, Program<?>> programs = new HashMap<>();
  private Object input = List.of();

  interface Request extends Serializable {
    void serve(Host host) throws Exception;
  }

  record Start(int program, Program.Starter<?> starter) implements Request {
    @Override
    public void serve(Host host) throws Exception {
      host.programs.put(program, starter.start());
    }
  }

  record Keep(Object input) implements Request {
    @Override
    public void serve(Host host) {
      host.input = input;
    }
  }

  record Collect() implements Request {
    @Override
    public void serve(Host host) {
      System.gc();
    }
  }

  record Run(int program) implements Request {
    @Override
    @SuppressWarnings("unchecked") // Jvm.Guest keeps only input of its program's type.
    public void serve(Host host) throws Exception {
      ((Program<Object>) Objects.requireNonNull(host.programs.get(program))).run(host.input);
    }
  }

  record Stop(int program) implements Request {
    @Override
    public void serve(Host host) throws Exception {
      Objects.requireNonNull(host.programs.remove(program)).close();
    }
  }

  record Snapshot() implements Request {
    @Override
    public void serve(Host host) throws Exception {
      // The runtime client ends the hooks with a call to its native library.
      JniHelper.load();
      Core.getGlobalContext().beforeCheckpoint(null);
      Core.getGlobalContext().afterRestore(null);
    }
  }

  private Host() {}

  /** Answers each request with whether it succeeded. */
  public static void main(String[] arguments) throws Exception {
    OutputStream answers = System.out;
    // A handler still writes its line of metrics for each batch.
    System.setOut(new PrintStream(OutputStream.nullOutputStream()));
    Host host = new Host();
    try {
      while (true) {
        answers.write(host.serves((Request) new ObjectInputStream(System.in).readObject()) ? 1 : 0);
        answers.flush();
      }
    } catch (EOFException noMoreRequests) {
      System.exit(0);
    }
  }

  private boolean serves(Request request) {
    try {
      request.serve(this);
      return true;
    } catch (Exception e) {
      e.printStackTrace(System.err);
      return false;
    }
  }
}
