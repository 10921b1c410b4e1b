package io.tailrace.decode.dms;

import io.tailrace.model.Checkpoints;
import io.tailrace.model.Json;
import io.tailrace.model.SourceTable;
import java.util.Arrays;
import java.util.List;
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

  /** Empty if there is no such note. */
  <T> List<T> readList(String name, Class<T[]> type) {
    return read(name, type).map(Arrays::asList).orElse(List.of());
  }

  void write(String name, Object value) {
    checkpoints.write(name, Json.MAPPER.writeValueAsString(value));
  }
}
