package io.tailrace.benchmark;

import io.tailrace.testing.Repository;
import java.nio.file.Path;
import java.util.List;

/** A checkout of Tailrace in which {@code mvn package} has run. */
public record Build(Path checkout, boolean released) {
  public static final Build CURRENT = new Build(Repository.file(""), false);

  public Path functions() {
    return checkout.resolve("functions/lambda/target/tailrace-lambda.jar");
  }

  public Path launcher() {
    return checkout.resolve("tailrace");
  }

  public List<Path> jars() {
    return List.of(functions(), checkout.resolve("functions/cli/target/tailrace-cli.jar"));
  }

  /** The name under which this build's figure is kept. */
  public String figure(String name) {
    return released ? Figures.released(name) : name;
  }
}
