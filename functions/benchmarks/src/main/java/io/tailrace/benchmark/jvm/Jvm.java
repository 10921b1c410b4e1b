package io.tailrace.benchmark.jvm;

import io.tailrace.benchmark.Contender.Work;
import java.io.File;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A JVM of one contender's own, so that no other's garbage or compiled code affects it. */
public final class Jvm implements AutoCloseable {
  private static final List<String> OPTIONS =
      List.of(
          "-XX:+UseSerialGC",
          "-Xms2g",
          "-Xmx2g",
          "--enable-native-access=ALL-UNNAMED",
          // The standard output carries the answers.
          "-Xlog:disable",
          "-Dorg.crac.Core.Compat=com.amazonaws.services.lambda.crac");

  private final Process process;
  private Object input = List.of();
  private int started;

  /** Classes come from these jars first, and otherwise from the benchmark's own class path. */
  public Jvm(List<Path> jars) throws IOException {
    List<String> classPath = new ArrayList<>(jars.stream().map(Path::toString).toList());
    classPath.add(System.getProperty("java.class.path"));
    List<String> command = new ArrayList<>(List.of(launcher()));
    command.addAll(OPTIONS);
    Arrays.stream(System.getenv().getOrDefault("BENCHMARK_JAVA_OPTIONS", "").split(" "))
        .filter(option -> !option.isEmpty())
        .forEach(command::add);
    command.addAll(
        List.of("-cp", String.join(File.pathSeparator, classPath), Host.class.getName()));
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  public static String launcher() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  /** A program that runs in this JVM. */
  public final class Guest<T> implements AutoCloseable {
    private final int number = started++;

    private Guest() {}

    /** Hands over the input, which the JVM keeps until it gets another, and returns the run. */
    public Work prepare(T next) throws IOException {
      if (!next.equals(input)) {
        // The heap need not hold both.
        ask(new Host.Keep(List.of()));
        ask(new Host.Keep(next));
        input = next;
      }
      ask(new Host.Collect());
      return () -> ask(new Host.Run(number));
    }

    @Override
    public void close() throws IOException {
      ask(new Host.Stop(number));
    }
  }

  public <T> Guest<T> start(Program.Starter<T> starter) throws IOException {
    Guest<T> guest = new Guest<>();
    ask(new Host.Start(guest.number, starter));
    return guest;
  }

  /** Runs the hooks that Lambda runs before it takes a SnapStart snapshot, and after a restore. */
  public void runSnapshotHooks() throws IOException {
    ask(new Host.Snapshot());
  }

  /** Lets go of the last input, which may be hundreds of megabytes in both JVMs. */
  public void forgetInput() throws IOException {
    input = List.of();
    ask(new Host.Keep(input));
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  private void ask(Host.Request request) throws IOException {
    ObjectOutputStream out = new ObjectOutputStream(process.getOutputStream());
    out.writeObject(request);
    out.flush();
    if (process.getInputStream().read() != 1) {
      throw new IllegalStateException("A contender failed, with the error above.");
    }
  }

  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    process.onExit().join();
  }
}
