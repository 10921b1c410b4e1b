package io.tailrace.storage;

import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnLayouts;
import io.tailrace.model.ColumnType;
import io.tailrace.model.FirstSight;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.model.TypeNames;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The stored JSON of tables and sources. It is spelled out, so that no renaming in the code changes
 * it.
 */
public final class CatalogJson {
  private static final String UNTYPED = "untyped";

  private CatalogJson() {}

  /** The table as its next version. */
  public static String of(Table table) {
    return JsonValues.write(json(table));
  }

  public static String of(KnownSource source) {
    List<Column> columns = source.schema().columns();
    Fields json =
        new Fields()
            .add("table", json(source.table()))
            .add("topics", List.copyOf(new TreeSet<>(source.topics())))
            .add("names", source.schema().names())
            .add("types", columns.stream().map(column -> typeName(column.type())).toList())
            .add("layouts", source.layouts().periods().stream().map(CatalogJson::json).toList())
            .add("firstSeen", source.first().time())
            .add("firstLoad", Integer.toUnsignedLong(source.first().load()))
            .add("shapeOnly", source.shapeOnly());
    List<String> key = source.schema().key();
    return JsonValues.write(key == null ? json : json.add("key", key));
  }

  private static Fields json(ColumnLayouts.Period period) {
    return new Fields().add("since", period.since()).add("names", period.names());
  }

  private static ColumnLayouts.Period period(Fields json) {
    return new ColumnLayouts.Period(json.count("since"), texts(json.value("names")));
  }

  private static String typeName(ColumnType type) {
    return type.equals(ColumnType.UNTYPED) ? UNTYPED : type.toString();
  }

  public static KnownSource knownSource(String definition) {
    Fields json = (Fields) Objects.requireNonNull(JsonValues.parse(definition));
    List<String> types = texts(json.value("types"));
    List<Column> columns = new ArrayList<>();
    for (String name : texts(json.value("names"))) {
      columns.add(
          new Column(name, TypeNames.parse(types.get(columns.size())).orElse(ColumnType.UNTYPED)));
    }
    return new KnownSource(
        source(json.value("table")),
        new Schema(columns, json.has("key") ? texts(json.value("key")) : null),
        new ColumnLayouts(
            JsonValues.items(json.value("layouts")).stream()
                .map(each -> period((Fields) each))
                .toList()),
        Set.copyOf(texts(json.value("topics"))),
        new FirstSight(json.count("firstSeen"), (int) json.count("firstLoad")),
        Boolean.TRUE.equals(json.value("shapeOnly")));
  }

  private static Fields json(Table table) {
    Fields json =
        new Fields()
            .add("id", table.id())
            .add("version", table.version() + 1)
            .add("mode", table.mode().name())
            .add("adopted", table.adopted());
    if (table.owner() != null) {
      json.add("owner", json(table.owner()));
    }
    json.add("sources", table.sources().stream().map(CatalogJson::json).toList());
    if (table.key() != null) {
      json.add("key", table.key());
    }
    return json.add("columns", table.columns().stream().map(CatalogJson::json).toList());
  }

  public static List<String> json(SourceTable source) {
    return List.of(source.server(), source.database(), source.schema(), source.name());
  }

  private static Fields json(TableColumn column) {
    return new Fields()
        .add("name", column.name())
        .add("source", column.source())
        .add("type", column.type().toString())
        .add("maker", column.maker().name())
        .add("fill", column.fill());
  }

  public static Table table(String name, String definition) {
    Fields json = (Fields) Objects.requireNonNull(JsonValues.parse(definition));
    return new Table(
        json.count("id"),
        json.count("version"),
        name,
        Mode.valueOf(json.text("mode")),
        Boolean.TRUE.equals(json.value("adopted")),
        json.has("owner") ? source(json.value("owner")) : null,
        JsonValues.items(json.value("sources")).stream().map(CatalogJson::source).toList(),
        JsonValues.items(json.value("columns")).stream()
            .map(each -> column((Fields) each))
            .toList(),
        json.has("key") ? texts(json.value("key")) : null,
        List.of());
  }

  private static SourceTable source(@Nullable Object json) {
    List<String> parts = texts(json);
    return new SourceTable(parts.get(0), parts.get(1), parts.get(2), parts.get(3));
  }

  private static TableColumn column(Fields json) {
    return new TableColumn(
        json.text("name"),
        (String) json.value("source"),
        TypeNames.parse(json.text("type")).orElseThrow(),
        TableColumn.Maker.valueOf(json.text("maker")),
        (String) json.value("fill"),
        null);
  }

  private static List<String> texts(@Nullable Object array) {
    return JsonValues.items(array).stream().map(String.class::cast).toList();
  }
}
