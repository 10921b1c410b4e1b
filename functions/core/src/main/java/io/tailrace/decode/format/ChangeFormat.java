package io.tailrace.decode.format;

import io.tailrace.decode.debezium.ConnectRecord;
import io.tailrace.decode.wal2json.LogCursor;
import io.tailrace.json.Fields;
import io.tailrace.model.DecodeContext;

/** One way to lay a change out in a record. */
interface ChangeFormat {
  boolean recognizes(ConnectRecord record, Fields value);

  /** Passes the record to the sink, as changes or as one that is skipped or set aside. */
  void read(ConnectRecord record, Fields value, LogCursor cursor, DecodeContext sink);
}
