package io.tailrace.engine;

import io.tailrace.config.InvalidSetting;
import io.tailrace.merge.KeyColumns;
import io.tailrace.model.Change;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Origin;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Position;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceLinks;
import io.tailrace.model.SourceTable;
import io.tailrace.model.TableChange;
import io.tailrace.model.ValueParser;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Router;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Table;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One row of a source, and where its values may be.
 *
 * @param tables every table that the row's sources write to, such as a history and a change log
 * @param keys the key in each spelling that a table may hold: as given, and as the rules store it
 */
record RowAddress(
    List<Table> tables,
    List<String> sourceNames,
    List<Map<String, String>> keys,
    SourceLinks links) {
  private static final String ORIGIN = OwnColumn.ORIGIN.columnName();

  /** A record that stands for the key on its way through the rules, and is never kept. */
  private record Typed() implements Origin {
    @Override
    public String describe() {
      return "the key that was given";
    }

    @Override
    public RawRecord keep() {
      throw new UnsupportedOperationException("A key is not a record");
    }
  }

  /** The name is a destination table's, or else a source table's with or without its schema. */
  static RowAddress resolve(
      String name,
      Map<String, String> given,
      Catalog catalog,
      Router router,
      RejectedKeys records) {
    List<Table> all = catalog.definitions();
    Optional<Table> named = catalog.definition(name);
    List<SourceTable> sources =
        named
            .map(Table::sources)
            .orElseGet(
                () ->
                    all.stream()
                        .flatMap(table -> table.sources().stream())
                        .filter(
                            source -> source.name().equals(name) || source.toString().equals(name))
                        .distinct()
                        .toList());
    List<Table> tables =
        all.stream()
            .filter(table -> sources.stream().anyMatch(source -> table.indexOf(source) >= 0))
            .toList();
    if (named.isEmpty() && sources.stream().map(SourceTable::toString).distinct().count() > 1) {
      throw new InvalidSetting(
          "Several source tables are named %s. Add the schema, as in %s."
              .formatted(name, sources.get(0)));
    }
    Set<Map<String, String>> keys = new LinkedHashSet<>(List.of(given));
    List<String> names = new ArrayList<>();
    for (SourceTable source : sources) {
      List<Map<String, String>> stored = storedKeys(source, given, catalog, router, records);
      if (!given.containsKey(ORIGIN)
          || stored.isEmpty()
          || stored.stream().anyMatch(key -> Objects.equals(key.get(ORIGIN), given.get(ORIGIN)))) {
        keys.addAll(stored);
        names.add(source.toString());
      }
    }
    RowAddress address =
        new RowAddress(
            tables,
            sources.isEmpty() ? List.of(name) : names.stream().distinct().toList(),
            List.copyOf(keys),
            catalog.links());
    address.check(
        given,
        catalog.sources().stream().filter(known -> sources.contains(known.table())).toList());
    return address;
  }

  private static List<Map<String, String>> storedKeys(
      SourceTable source,
      Map<String, String> given,
      Catalog catalog,
      Router router,
      RejectedKeys records) {
    List<Column> known =
        catalog.sources(source).stream().flatMap(each -> each.schema().columns().stream()).toList();
    List<Column> columns = new ArrayList<>();
    List<Object> values = new ArrayList<>();
    given.forEach(
        (column, text) -> {
          if (!column.equals(ORIGIN)) {
            String name = router.sourceName(source, column);
            ColumnType type =
                known.stream()
                    .filter(c -> c.name().equals(name))
                    .map(Column::type)
                    .filter(t -> parses(text, t))
                    .findFirst()
                    .orElse(ColumnType.TEXT);
            columns.add(new Column(name, type));
            values.add(ValueParser.parse(text, type));
          }
        });
    Row key =
        new Row(new Schema(columns, columns.stream().map(Column::name).toList()), values.toArray());
    List<Map<String, String>> keys = new ArrayList<>();
    for (Routed form :
        records.routed(new Change.Delete(new Typed(), source, Position.NONE, key, null))) {
      Mode mode = form.target().mode();
      String prefix = KeyColumns.prefixes(mode).get(0);
      List<String> names =
          KeyColumns.rowsOf(form.change()).get(0).schema().columns().stream()
              .map(Column::name)
              .filter(name -> name.startsWith(prefix))
              .map(name -> name.substring(prefix.length()))
              .toList();
      keys.addAll(KeyColumns.keysOf(form.change(), mode, names));
    }
    return keys;
  }

  private static boolean parses(String text, ColumnType type) {
    try {
      ValueParser.parse(text, type);
      return true;
    } catch (InvalidValue ofAnotherType) {
      return false;
    }
  }

  /** A part of a key, or another column, would match rows that were not meant. */
  private void check(Map<String, String> given, List<KnownSource> sources) {
    List<Table> keyed =
        tables.stream()
            .filter(table -> table.mode() != Mode.CHANGE_LOG && table.key() != null)
            .toList();
    for (Table table : keyed) {
      if (table.isKeyless()) {
        throw new InvalidSetting(
            "%s has no key, so no key names one of its rows.".formatted(table.name()));
      }
      List<String> key = Objects.requireNonNull(table.key());
      if (keys.stream().noneMatch(each -> each.keySet().equals(Set.copyOf(key)))) {
        throw wrongKey(table.name(), key);
      }
    }
    for (KnownSource source : keyed.isEmpty() ? sources : List.<KnownSource>of()) {
      List<String> key = source.schema().key();
      if (key != null && !given.keySet().containsAll(key)) {
        throw wrongKey(source.table().toString(), key);
      }
    }
  }

  private static InvalidSetting wrongKey(String table, List<String> key) {
    return new InvalidSetting(
        "The key of %s is %s. Give one column=value for each of its columns, and the function's --rules."
            .formatted(table, String.join(", ", key)));
  }

  /** The sources' names under which its records may have been set aside, former ones too. */
  Stream<String> recordedNames() {
    Stream<String> former =
        tables.stream()
            .flatMap(table -> table.sources().stream())
            .filter(source -> sourceNames.contains(source.toString()))
            .flatMap(source -> links.names(source).stream())
            .map(SourceTable::toString);
    return Stream.concat(sourceNames.stream(), former).distinct();
  }

  /** Whether a change is to one of its sources, as that is named now or was named then. */
  boolean hasSourceOf(Change change) {
    SourceTable present = change.table();
    for (TableChange rename : links.renames()) {
      if (rename.other() != null
          && rename.otherName().mayBe(present)
          && rename.follows(change.position())) {
        present = rename.table();
      }
    }
    return sourceNames.contains(change.table().toString())
        || sourceNames.contains(present.toString())
        || (tables.isEmpty() && sourceNames.contains(change.table().name()));
  }

  /** The columns of a table in which to look for a key. */
  static KeyColumns columns(CachedTable table, Map<String, String> key) {
    List<String> own = table.table().mode() == Mode.CHANGE_LOG ? null : table.table().key();
    return new KeyColumns(
        table.layout(), own != null ? own : key.keySet().stream().sorted().toList());
  }
}
