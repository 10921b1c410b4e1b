package io.tailrace.model;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Named notes of progress, such as how far a file has been read. */
public interface Checkpoints {
  /** Remembers nothing. */
  Checkpoints NONE =
      new Checkpoints() {
        @Override
        public Optional<String> read(String name) {
          return Optional.empty();
        }

        @Override
        public void write(String name, @Nullable String value) {}
      };

  /** Waits until the changes emitted so far are committed. */
  Optional<String> read(String name);

  /**
   * Saves a note, or removes it when the value is null. It is committed with, or after, the changes
   * emitted so far, and with or before those that follow. It costs nothing until then.
   */
  void write(String name, @Nullable String value);

  /** Like {@link #write} for a note of how far a read has come, which later changes may pass. */
  default void writeProgress(String name, @Nullable String value) {
    write(name, value);
  }
}
