package io.tailrace.source.verify;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Capabilities;
import io.tailrace.schema.Rebuild;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.schema.ValueCoercion;
import io.tailrace.schema.Widening;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The types and the key that a table should have, given its sources as they are now. */
record SourceShape(Sides sides, TableJob job, Table table) {

  /** The kinds of which a destination cannot hold every value, so that a column may be wider. */
  private static final Set<Kind> WIDENED_BY_VALUES =
      EnumSet.of(Kind.DECIMAL, Kind.TIME, Kind.JSON, Kind.ARRAY);

  /** Empty for a table that has no shape yet, or whose other sources may need the one it has. */
  Optional<Schema> wanted() {
    if (!table.isReady() || !OtherSources.of(sides, job, table).all().isEmpty()) {
      return Optional.empty();
    }
    Map<String, ColumnType> types = new LinkedHashMap<>();
    for (Feed feed : job.feeds()) {
      feed.published()
          .columns()
          .forEach(column -> types.merge(column.name(), column.type(), Widening::join));
    }
    List<String> key = key(types.keySet());
    List<TableColumn> doubtful = new ArrayList<>();
    for (Rebuild.Retyped change : sides.repairs().compare(table, schema(types, key)).retyped()) {
      ColumnType stored = change.from().type();
      ColumnType wanted = change.to().type();
      // In a MySQL key, even the widest text has a length.
      boolean wider = stored.kind() == Kind.TEXT || Widening.join(stored, wanted).equals(stored);
      String name = Objects.requireNonNull(change.to().source());
      if (isNumberAndFlag(wanted, stored)
          || isTextAndJson(wanted, stored)
          || isSpelledOtherwise(wanted, stored)
          || (stored.kind() == Kind.TEXT && isSentUntyped(name))) {
        types.put(name, stored);
      } else if (wider
          && WIDENED_BY_VALUES.contains(wanted.kind())
          && stored.kind() != wanted.kind()) {
        doubtful.add(change.to());
      }
    }
    outgrown(doubtful).forEach(name -> types.put(name, table.column(name).type()));
    return Optional.of(schema(types, key));
  }

  private static Schema schema(Map<String, ColumnType> types, @Nullable List<String> key) {
    return new Schema(
        types.entrySet().stream().map(each -> new Column(each.getKey(), each.getValue())).toList(),
        key);
  }

  /** MySQL's boolean is a small number as well, and streams send it as either. */
  private boolean isNumberAndFlag(ColumnType wanted, ColumnType stored) {
    return sides.source().flavor().keepsBooleansAsNumbers()
        && EnumSet.of(wanted.kind(), stored.kind()).equals(EnumSet.of(Kind.BOOLEAN, Kind.INT16));
  }

  private boolean isTextAndJson(ColumnType wanted, ColumnType stored) {
    return wanted.kind() == Kind.TEXT
        && stored.kind() == Kind.JSON
        && sides.source().flavor().keepsJsonAsText(sides.source());
  }

  /** Streams do not agree on a type for bit strings and points. */
  private static boolean isSpelledOtherwise(ColumnType wanted, ColumnType stored) {
    return (wanted.kind() == Kind.BITS || wanted.kind() == Kind.GEOMETRY)
        ? EnumSet.of(Kind.TEXT, Kind.BITS, Kind.BYTES).contains(stored.kind())
        : wanted.kind() == Kind.BOOLEAN && stored.kind() == Kind.BITS;
  }

  /**
   * Whether the stream gives the column no type, as a CSV file does. Text is then its right type.
   */
  private boolean isSentUntyped(String column) {
    Column untyped =
        new Column(sides.router().sourceName(job.target().source(), column), ColumnType.UNTYPED);
    return sides.engine().sources().stream()
        .filter(known -> job.sources().stream().anyMatch(known.table()::mayBe))
        .anyMatch(known -> known.schema().columns().contains(untyped));
  }

  /**
   * The source names of the columns that are too narrow for some value that the source has, or may
   * have among the rows that the run has no time to read.
   */
  private Set<String> outgrown(List<TableColumn> columns) {
    Set<String> outgrown = new HashSet<>();
    Capabilities database = sides.repairs().capabilities();
    for (Feed feed : columns.isEmpty() ? List.<Feed>of() : job.feeds()) {
      boolean whole =
          feed.sample(
              sides,
              (row, original) ->
                  columns.stream()
                      .filter(column -> outgrows(row, column, database))
                      .forEach(column -> outgrown.add(column.source())));
      if (!whole) {
        columns.forEach(column -> outgrown.add(column.source()));
      }
    }
    return outgrown;
  }

  private static boolean outgrows(Row row, TableColumn column, Capabilities database) {
    int index = row.schema().indexOf(Objects.requireNonNull(column.source()));
    Object value = index < 0 ? null : row.value(index);
    try {
      if (value != null) {
        ValueCoercion.fit(value, row.schema().columns().get(index).type(), column, database);
      }
      return false;
    } catch (ValueCoercion.TooNarrow | InvalidValue e) {
      return e instanceof ValueCoercion.TooNarrow;
    }
  }

  /** Null to keep the table's. Without a primary key, a stream may use any unique columns. */
  private @Nullable List<String> key(Set<String> columns) {
    List<List<String>> keys =
        job.feeds().stream()
            .map(feed -> Objects.requireNonNullElse(feed.published().key(), List.<String>of()))
            .distinct()
            .toList();
    List<String> current = Objects.requireNonNull(table.key());
    if (keys.size() > 1) {
      return null;
    } else if (!keys.get(0).isEmpty()) {
      return keys.get(0);
    }
    boolean stays =
        current.isEmpty()
            || table.mode() != Mode.MIRROR
            || (columns.containsAll(current)
                && job.feeds().stream().allMatch(feed -> isUnique(feed, current)));
    return stays ? null : List.of();
  }

  private boolean isUnique(Feed feed, List<String> key) {
    List<String> names = key.stream().map(feed::sourceName).filter(Objects::nonNull).toList();
    return names.isEmpty() || sides.source().isUnique(feed.selection().table(), names);
  }

  /** Says how the table differs, for people to read. */
  List<String> differences() {
    return wanted()
        .map(schema -> sides.repairs().compare(table, schema).differences())
        .orElse(List.of());
  }
}
