package io.tailrace.lambda;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Loads the classes that a first delivery needs, so that a snapshot holds them. It runs no static
 * initializer, since some start threads or draw random numbers that clones must not share.
 */
final class ClassPreloader {
  private static final String SUFFIX = ".class";
  private static final List<String> PACKAGES =
      List.of(
          "io/tailrace",
          "tools/jackson",
          "org/snakeyaml",
          "com/mysql/cj",
          "org/postgresql",
          "dev/failsafe",
          "software/amazon/awssdk/core",
          "software/amazon/awssdk/awscore",
          "software/amazon/awssdk/auth",
          "software/amazon/awssdk/http",
          "software/amazon/awssdk/protocols");

  private ClassPreloader() {}

  /** Returns how many it loaded. */
  static long load() {
    Path code =
        Path.of(
            URI.create(
                ClassPreloader.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toString()));
    // Lambda unpacks the jar into a folder; a container image may keep it whole.
    try (FileSystem jar = Files.isDirectory(code) ? null : FileSystems.newFileSystem(code)) {
      return loadFrom(jar == null ? code : jar.getPath("/"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static long loadFrom(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .map(file -> root.relativize(file).toString())
          .filter(name -> name.endsWith(SUFFIX) && PACKAGES.stream().anyMatch(name::startsWith))
          .filter(ClassPreloader::loads)
          .count();
    }
  }

  private static boolean loads(String file) {
    String name = file.substring(0, file.length() - SUFFIX.length()).replace('/', '.');
    try {
      // Looking inside a class links it, which is when the JVM verifies its code.
      var unused =
          Class.forName(name, false, ClassPreloader.class.getClassLoader())
              .getDeclaredConstructors();
      return true;
    } catch (ClassNotFoundException | LinkageError e) {
      // The drivers have adapters for libraries that are not in the jar.
      return false;
    }
  }
}
