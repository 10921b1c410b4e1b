package io.tailrace.decode.debezium;

import io.tailrace.json.Fields;
import java.util.Set;

/** The fields that Debezium's flattening transform adds to a row. */
final class Metadata {
  private static final String PREFIX = "__";
  private static final String SOURCE_PREFIX = "__source_";
  private static final Set<String> OF_ENVELOPE = Set.of("deleted", "op", "ts_ms", "ts_us", "ts_ns");
  private static final Set<String> OF_SOURCE =
      Set.of(
          ("version connector name snapshot db schema table collection sequence server_id gtid file"
                  + " pos row thread query txId lsn xmin ord rs scn commit_scn change_lsn"
                  + " commit_lsn event_serial_no rs_id ssn wallTime")
              .split(" "));

  private Metadata() {}

  static boolean isMetadata(String field) {
    if (!field.startsWith(PREFIX)) {
      return false;
    }
    String name = field.substring(PREFIX.length());
    return OF_ENVELOPE.contains(name)
        || OF_SOURCE.contains(name)
        || field.startsWith(SOURCE_PREFIX)
        || name.startsWith("transaction_");
  }

  /** Puts a flattened record back into the envelope that it came from, with the row as after. */
  static Fields envelope(Fields flat, Headers headers) {
    Fields source = new Fields();
    Fields row = new Fields();
    Fields envelope = new Fields().add("after", row).add("source", source);
    for (Fields part : new Fields[] {flat, headers.metadata()}) {
      for (int i = 0; i < part.size(); i++) {
        String field = part.name(i);
        if (!isMetadata(field)) {
          row.add(field, part.value(i));
        } else if (field.startsWith(SOURCE_PREFIX)) {
          source.add(field.substring(SOURCE_PREFIX.length()), part.value(i));
        } else {
          String name = field.substring(PREFIX.length());
          (OF_ENVELOPE.contains(name) ? envelope : source).add(name, part.value(i));
        }
      }
    }
    return envelope;
  }
}
