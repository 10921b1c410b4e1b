package io.tailrace.model;

/** The sink of one delivery, with what a decoder may need to know from earlier deliveries. */
public interface DecodeContext extends ChangeSink {
  default SourceSchemas sourceSchemas() {
    return SourceSchemas.NONE;
  }

  default Checkpoints checkpoints() {
    return Checkpoints.NONE;
  }

  /** Commits what came before, for an input that is about to wait for more. */
  default void flush() {}
}
