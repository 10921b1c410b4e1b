package io.tailrace.decode;

import io.tailrace.model.DecodeContext;
import io.tailrace.model.RawRecord;
import java.util.List;

/** The registry of the decoders that read set-aside records again, at their old positions. */
public record Replays(List<Decoder> decoders) {
  /** Reads back the records that it set aside. */
  public interface Decoder {
    /** Returns false, having done nothing, for a record of another decoder's format. */
    boolean replay(RawRecord kept, DecodeContext sink);
  }

  public void replay(RawRecord kept, DecodeContext sink) {
    for (Decoder decoder : decoders) {
      if (decoder.replay(kept, sink)) {
        return;
      }
    }
    throw new UnknownFormat(kept.format());
  }

  /** No decoder reads a record, as when a later version kept it. */
  public static final class UnknownFormat extends RuntimeException {
    UnknownFormat(String format) {
      super(
          "This version cannot read records of the format %s. Choose others with --table."
              .formatted(format));
    }
  }
}
