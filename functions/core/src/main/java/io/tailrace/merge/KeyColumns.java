package io.tailrace.merge;

import io.tailrace.model.Change;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Row;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Key;
import io.tailrace.schema.TableLayout;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns in which a table holds its source's key. A change log holds it twice, in the old row
 * and in the new.
 *
 * @param names the key's columns, as the rules name them
 */
public record KeyColumns(TableLayout layout, List<String> names) {
  /** A key in the types of the columns at some places. */
  public record Match(int[] places, Key key) {}

  /** What the names of a source's columns start with in a table of this mode. */
  public static List<String> prefixes(Mode mode) {
    return mode == Mode.CHANGE_LOG ? List.of("before_", "after_") : List.of("");
  }

  /** The text of the named columns in a change's old row and new row, where it has them all. */
  public static List<Map<String, String>> keysOf(Change change, Mode mode, List<String> names) {
    List<Map<String, String>> keys = new ArrayList<>();
    for (Row row : rowsOf(change)) {
      for (String prefix : prefixes(mode)) {
        Map<String, String> key = new LinkedHashMap<>();
        for (String name : names) {
          Object value = row.value(prefix + name);
          if (value != null && Row.isSent(value)) {
            Column column = row.schema().columns().get(row.schema().indexOf(prefix + name));
            key.put(name, ValueText.of(value, column.type()));
          }
        }
        if (!key.isEmpty() && key.size() == names.size()) {
          keys.add(key);
        }
      }
    }
    return keys;
  }

  /** A change's rows, the new one first. */
  public static List<Row> rowsOf(Change change) {
    if (change instanceof Change.Upsert upsert) {
      return Stream.concat(Stream.of(upsert.row()), Stream.ofNullable(upsert.before())).toList();
    } else if (change instanceof Change.Delete delete) {
      return List.of(delete.before());
    }
    return change instanceof Change.Tombstone tombstone ? List.of(tombstone.key()) : List.of();
  }

  /** Where a key would stand. It stands nowhere if no value of the columns is written so. */
  public List<Match> find(Map<String, String> key) {
    List<Match> matches = new ArrayList<>();
    for (String prefix : prefixes(layout.table().mode())) {
      int[] places =
          names.stream().mapToInt(name -> layout.table().indexOf(prefix + name)).toArray();
      if (IntStream.of(places).allMatch(place -> place >= 0) && key.keySet().containsAll(names)) {
        parse(key, places).ifPresent(parsed -> matches.add(new Match(places, parsed)));
      }
    }
    return matches;
  }

  private Optional<Key> parse(Map<String, String> key, int[] places) {
    @Nullable Object[] values = new Object[places.length];
    try {
      for (int i = 0; i < places.length; i++) {
        ColumnType type = layout.table().columns().get(places[i]).type();
        values[i] = ValueParser.parse(Objects.requireNonNull(key.get(names.get(i))), type);
      }
      return Optional.of(new Key(values));
    } catch (InvalidValue ofAnotherType) {
      return Optional.empty();
    }
  }

  /** The keys that a routed change is about. */
  List<Key> keysOf(Change change) {
    return keysOf(change, layout.table().mode(), names).stream()
        .flatMap(key -> find(key).stream())
        .map(Match::key)
        .toList();
  }
}
