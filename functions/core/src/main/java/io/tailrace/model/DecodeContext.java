package io.tailrace.model;

/** The sink of one delivery, with what a decoder may need to know from earlier deliveries. */
public interface DecodeContext extends ChangeSink {
  default SourceSchemas sourceSchemas() {
    return SourceSchemas.NONE;
  }

  default Checkpoints checkpoints() {
    return Checkpoints.NONE;
  }

  /**
   * Runs an action once the whole delivery is committed. It may never run, so it must only save
   * work.
   */
  default void whenCommitted(Runnable action) {}

  /** Commits what came before, for an input that is about to wait for more. */
  default void flush() {}
}
