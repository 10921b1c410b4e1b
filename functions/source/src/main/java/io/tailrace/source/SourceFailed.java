package io.tailrace.source;

/** A source could not be read or changed. The message holds no row value. */
public final class SourceFailed extends RuntimeException {
  public SourceFailed(String message) {
    super(message);
  }
}
