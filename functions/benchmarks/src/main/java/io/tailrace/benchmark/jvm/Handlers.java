package io.tailrace.benchmark.jvm;

import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import io.tailrace.config.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Instances of a Lambda handler that work at once, each on its own list of events. */
public final class Handlers implements Program<List<List<byte[]>>> {
  private final List<RequestStreamHandler> instances = new ArrayList<>();

  /** The handler goes by the name of its class, since it may be that of another build. */
  public record Of(String handler, Map<String, String> settings, int instances)
      implements Starter<List<List<byte[]>>> {
    @Override
    public Handlers start() throws ReflectiveOperationException {
      Handlers handlers = new Handlers();
      while (handlers.instances.size() < instances) {
        handlers.instances.add(
            Class.forName("io.tailrace.lambda." + handler)
                .asSubclass(RequestStreamHandler.class)
                .getConstructor(Settings.class)
                .newInstance(new Settings(settings)));
      }
      return handlers;
    }
  }

  private Handlers() {}

  @Override
  public void run(List<List<byte[]>> events) throws Exception {
    if (events.size() == 1) {
      invoke(instances.get(0), events.get(0));
      return;
    }
    List<Callable<Void>> invocations = new ArrayList<>();
    for (List<byte[]> own : events) {
      RequestStreamHandler instance = instances.get(invocations.size());
      invocations.add(
          () -> {
            invoke(instance, own);
            return null;
          });
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<Void> invocation : threads.invokeAll(invocations)) {
        invocation.get();
      }
    } finally {
      threads.shutdown();
    }
  }

  private static void invoke(RequestStreamHandler instance, List<byte[]> events)
      throws IOException {
    for (byte[] event : events) {
      instance.handleRequest(
          new ByteArrayInputStream(event), OutputStream.nullOutputStream(), null);
    }
  }

  @Override
  public void close() throws Exception {
    for (RequestStreamHandler instance : instances) {
      ((AutoCloseable) instance).close();
    }
  }
}
