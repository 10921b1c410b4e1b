package io.tailrace.testing;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.api.client.AWSLambda;
import com.amazonaws.services.lambda.runtime.serialization.PojoSerializer;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * The packaged jar in a process of its own, under AWS's runtime interface client, which needs
 * Linux. Setting {@code AWS_LAMBDA_INITIALIZATION_TYPE=snap-start} runs the SnapStart hooks.
 */
public final class LambdaFunction implements AutoCloseable {
  /** How an invocation ended. A function that outlasts its timeout is killed, as in Lambda. */
  public enum Outcome {
    SUCCESS,
    ERROR,
    DIED,
    TIMED_OUT
  }

  /** An outcome, with the function's response or its error as JSON. */
  public record Result(Outcome outcome, String body) {}

  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(2);

  private final RuntimeApi api = new RuntimeApi();
  private final Path log = Files.createTempFile("tailrace-function", ".log");
  private final Path nativeClient = Files.createTempFile("tailrace-runtime-client", ".so");
  private final Process process;

  /** Returns once the function waits for its first event. The handler is a class name. */
  public static LambdaFunction start(
      String handler, Map<String, String> environment, String... jvmOptions) {
    Path jar = Repository.file("functions/lambda/target/tailrace-lambda.jar");
    return start(jar, handler, environment, jvmOptions);
  }

  /** The same with another build's jar. */
  public static LambdaFunction start(
      Path jar, String handler, Map<String, String> environment, String... jvmOptions) {
    try {
      LambdaFunction function = new LambdaFunction(jar, handler, environment, List.of(jvmOptions));
      Result start = function.await(function.api.started, DEFAULT_TIMEOUT);
      if (start.outcome != Outcome.SUCCESS) {
        try (function) {
          throw new IllegalStateException("No start: " + start + "\n" + function.log());
        }
      }
      return function;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private LambdaFunction(
      Path jar, String handler, Map<String, String> environment, List<String> jvmOptions)
      throws IOException {
    // Left alone, every client on the machine unpacks this to one fixed path.
    String library =
        "/jni/libaws-lambda-jni.linux-%s.so"
            .formatted(System.getProperty("os.arch").equals("aarch64") ? "aarch_64" : "x86_64");
    try (InputStream content =
        Objects.requireNonNull(AWSLambda.class.getResourceAsStream(library))) {
      Files.copy(content, nativeClient, StandardCopyOption.REPLACE_EXISTING);
    }
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-XX:+UseSerialGC");
    command.add("-Dorg.crac.Core.Compat=com.amazonaws.services.lambda.crac");
    command.add(
        "-Dcom.amazonaws.services.lambda.runtime.api.client.runtimeapi.NativeClient.JNI="
            + nativeClient);
    command.addAll(jvmOptions);
    command.addAll(
        List.of("-cp", classPath(jar), AWSLambda.class.getName(), handler + "::handleRequest"));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().put("AWS_LAMBDA_RUNTIME_API", api.address());
    builder.environment().put("AWS_LAMBDA_FUNCTION_NAME", "test");
    builder.environment().putAll(environment);
    process = builder.start();
  }

  public Result invoke(byte[] event) {
    return invoke(event, DEFAULT_TIMEOUT);
  }

  public Result invoke(byte[] event, Duration timeout) {
    return await(api.send(event, Instant.now().plus(timeout)), timeout);
  }

  /** Sends SIGKILL, from any thread. Start another function to go on. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  public long pid() {
    return process.pid();
  }

  /** What the function has printed. */
  public String log() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    kill();
    api.close();
    log.toFile().delete();
    nativeClient.toFile().delete();
  }

  private Result await(CompletableFuture<Result> answer, Duration timeout) {
    Result result =
        answer
            .applyToEither(
                process.onExit().thenApply(ended -> new Result(Outcome.DIED, "")), first -> first)
            .completeOnTimeout(new Result(Outcome.TIMED_OUT, ""), timeout.toMillis(), MILLISECONDS)
            .join();
    if (result.outcome == Outcome.TIMED_OUT) {
      kill();
    }
    return result;
  }

  private static String classPath(Path function) {
    List<String> jars = new ArrayList<>();
    for (Class<?> member : List.of(AWSLambda.class, Context.class, PojoSerializer.class)) {
      String jar = member.getProtectionDomain().getCodeSource().getLocation().toString();
      jars.add(Path.of(URI.create(jar)).toString());
    }
    jars.add(function.toString());
    return String.join(File.pathSeparator, jars);
  }
}
