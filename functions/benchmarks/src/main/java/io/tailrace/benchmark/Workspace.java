package io.tailrace.benchmark;

import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.commons.io.file.PathUtils;

/** Holds the databases, folders and connections of one scenario until it ends. */
public final class Workspace implements AutoCloseable {
  private final Server server;
  private final Plan plan;
  private final Jvms jvms;
  private final Deque<AutoCloseable> held = new ArrayDeque<>();

  Workspace(Server server, Plan plan, Jvms jvms) {
    this.server = server;
    this.plan = plan;
    this.jvms = jvms;
    held.push(jvms::forgetInput);
  }

  public Server server() {
    return server;
  }

  public Plan plan() {
    return plan;
  }

  public Jvms jvms() {
    return jvms;
  }

  public TestDatabase newDatabase() {
    return hold(server.newDatabase());
  }

  public Path newFolder() throws IOException {
    Path folder = Files.createTempDirectory("tailrace-benchmark");
    held.push(() -> PathUtils.deleteDirectory(folder));
    return folder;
  }

  public <T extends AutoCloseable> T hold(T resource) {
    held.push(resource);
    return resource;
  }

  @Override
  public void close() throws Exception {
    if (!held.isEmpty()) {
      // A failure to close one must not leave the databases behind.
      try (Workspace rest = this) {
        held.pop().close();
      }
    }
  }
}
