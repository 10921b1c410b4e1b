package io.tailrace.cli.generate;

import io.tailrace.cli.generate.GeneratedColumn.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table whose every row is a function of the seed, the row's id and its version. */
public record FakeTable(String schema, String name, long seed, List<GeneratedColumn> fields) {

  public List<GeneratedColumn> key() {
    return fields.stream().filter(field -> field.role() == Role.KEY).toList();
  }

  /** The row as it stands after {@code version} updates. */
  public List<@Nullable Object> row(long id, int version) {
    long rowSeed = new SplittableRandom(seed).nextLong() ^ new SplittableRandom(id).nextLong();
    SplittableRandom atInsert = new SplittableRandom(rowSeed);
    SplittableRandom atUpdate = new SplittableRandom(rowSeed + version + 1);
    List<@Nullable Object> row = new ArrayList<>(fields.size());
    for (GeneratedColumn field : fields) {
      row.add(field.values().make(id, field.role() == Role.CHANGING ? atUpdate : atInsert));
    }
    return row;
  }

  /** The rules that name the key and types of this table's files, as YAML. */
  String rules(String source) {
    return """
    tables:
      - source: %s
        key: [%s]
        columns:
    %s"""
        .formatted(
            source,
            key().stream().map(GeneratedColumn::name).collect(Collectors.joining(", ")),
            fields.stream()
                .map(field -> "      %s: \"%s\"\n".formatted(field.name(), field.type().sql()))
                .collect(Collectors.joining()));
  }
}
