package io.tailrace.engine;

import io.tailrace.model.DecodeContext;
import io.tailrace.model.RawRecord;
import java.util.List;

/** Decodes set-aside records again. */
public interface Replayer extends AutoCloseable {
  void replay(RawRecord kept, DecodeContext sink);

  /** The formats to try on a record in the vault that the destination no longer lists. */
  default List<String> singleRecordFormats() {
    return List.of();
  }

  /** Gives up its clients. It can be used again afterwards. */
  @Override
  default void close() {}
}
