package io.tailrace.decode.dms;

import io.tailrace.model.Checkpoints;
import io.tailrace.model.Json;
import io.tailrace.model.SourceTable;
import java.util.Optional;

/** Checkpoints that hold records as JSON. The names of the records' components are stored. */
record Notes(Checkpoints checkpoints) {
  /** What stands for a table in the name of a note. */
  static String name(SourceTable table) {
    return table.server().isEmpty() ? table.toString() : table.server() + "/" + table;
  }

  <T> Optional<T> read(String name, Class<T> type) {
    return checkpoints.read(name).map(json -> Json.MAPPER.readValue(json, type));
  }

  void write(String name, Object value) {
    checkpoints.write(name, Json.MAPPER.writeValueAsString(value));
  }
}
