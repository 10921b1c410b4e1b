package io.tailrace.cli.embedded;

/** The embedded database cannot run here. The message says what to do instead. */
final class EmbeddedDatabaseFailed extends RuntimeException {
  EmbeddedDatabaseFailed(String message) {
    super(message);
  }
}
