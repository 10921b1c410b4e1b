package io.tailrace.decode;

import io.tailrace.model.DecodeContext;
import java.io.InputStream;

/** Finds the records in the events that Lambda sends for one kind of source. */
public interface Trigger {
  /** Passes every record to the sink, and throws only if the event as a whole is wrong. */
  void decode(InputStream event, DecodeContext sink);
}
