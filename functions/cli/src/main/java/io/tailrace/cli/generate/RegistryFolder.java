package io.tailrace.cli.generate;

import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Registers schemas as files, under the paths at which Confluent's registry would serve them. */
record RegistryFolder(Path folder) {
  /** Returns the schema's id, which follows from its text so that threads cannot change it. */
  int register(String schema) {
    int id = Math.max(1, schema.hashCode() & Integer.MAX_VALUE);
    try {
      Path file =
          Files.createDirectories(folder.resolve("schemas/ids")).resolve(Integer.toString(id));
      Files.writeString(file, JsonValues.write(new Fields().add("schema", schema)) + "\n");
      return id;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write to " + folder, e);
    }
  }
}
