package io.tailrace.cli.input;

/** An input cannot be read as what it claims to be. The message names it and says why. */
final class UnreadableInput extends RuntimeException {
  UnreadableInput(String message) {
    super(message);
  }
}
