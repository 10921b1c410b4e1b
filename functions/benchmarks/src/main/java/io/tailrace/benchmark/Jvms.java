package io.tailrace.benchmark;

import io.tailrace.benchmark.jvm.Jvm;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The contenders' JVMs. They last from one scenario to the next, so that each warms up once. */
public final class Jvms implements AutoCloseable {
  /** Who has a JVM. */
  public enum Owner {
    TAILRACE,
    /** Tailrace, where it is what Tailrace is compared with. */
    BASELINE,
    SINK,
    /** Tailrace and the sink together, to show what sharing a JVM does to their figures. */
    BOTH
  }

  private record Name(Owner owner, Build build) {}

  private record Warmed(Jvm jvm, String program) {}

  private final Map<Name, Jvm> running = new HashMap<>();
  private final Set<Warmed> warmed = new HashSet<>();

  public Jvm of(Owner owner, Build build) throws IOException {
    Name name = new Name(owner, build);
    Jvm jvm = running.get(name);
    if (jvm == null) {
      jvm = new Jvm(build.jars());
      running.put(name, jvm);
    }
    return jvm;
  }

  /** True the first time that it is asked about this JVM and program. */
  public boolean needsWarmUp(Jvm jvm, String program) {
    return warmed.add(new Warmed(jvm, program));
  }

  void forgetInput() throws IOException {
    for (Jvm jvm : running.values()) {
      jvm.forgetInput();
    }
  }

  /** Whoever asks for one that has died gets a new one. */
  void dropDead() {
    running.values().removeIf(jvm -> !jvm.isAlive());
  }

  @Override
  public void close() throws IOException {
    for (Jvm jvm : running.values()) {
      jvm.close();
    }
  }
}
