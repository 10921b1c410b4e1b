package io.tailrace.engine;

import io.tailrace.model.DecodeContext;
import io.tailrace.model.RawRecord;
import java.util.List;

/** Decodes set-aside records again. */
public interface Replayer extends AutoCloseable {
  void replay(RawRecord kept, DecodeContext sink);

  /** Whether a record is of this function's kind. Another function tries the rest again. */
  default boolean reads(String format) {
    return true;
  }

  /** The formats to try on a record in the vault that the destination no longer lists. */
  default List<String> singleRecordFormats() {
    return List.of();
  }

  /** Gives up its clients. It can be used again afterwards. */
  @Override
  default void close() {}

  /** A replayer for the records of one format. */
  static Replayer of(String format, Replayer decoder) {
    return new Replayer() {
      @Override
      public void replay(RawRecord kept, DecodeContext sink) {
        decoder.replay(kept, sink);
      }

      @Override
      public boolean reads(String kept) {
        return kept.equals(format);
      }
    };
  }
}
