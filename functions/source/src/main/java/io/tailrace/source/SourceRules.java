package io.tailrace.source;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.source.SourceCatalog.Table;
import java.util.List;
import java.util.Objects;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;
import tools.jackson.dataformat.yaml.YAMLWriteFeature;

/** Writes the rules that give DMS files the keys, columns and types of their source. */
public final class SourceRules {
  private static final YAMLMapper YAML =
      YAMLMapper.builder()
          .disable(YAMLWriteFeature.WRITE_DOC_START_MARKER, YAMLWriteFeature.SPLIT_LINES)
          .enable(YAMLWriteFeature.MINIMIZE_QUOTES, YAMLWriteFeature.INDENT_ARRAYS_WITH_INDICATOR)
          .build();

  private SourceRules() {}

  public static String of(List<Table> tables, SourceIndexes indexes) {
    ObjectNode root = YAML.createObjectNode();
    ArrayNode rules = root.putArray("tables");
    for (Table table : tables) {
      ObjectNode rule = rules.addObject().put("source", table.name().toString());
      Objects.requireNonNull(table.schema().key()).forEach(rule.putArray("key")::add);
      ObjectNode columns = rule.putObject("columns");
      for (Column column : table.schema().columns()) {
        columns.put(column.name(), asDmsWritesIt(column.type()).toString());
      }
      indexes.addTo(rule, table);
    }
    return YAML.writeValueAsString(root);
  }

  /** For records that carry their own keys and types. */
  public static String ofIndexes(List<Table> tables, SourceIndexes indexes) {
    ObjectNode root = YAML.createObjectNode();
    ArrayNode rules = root.putArray("tables");
    for (Table table : tables) {
      if (!indexes.of(table).isEmpty()) {
        indexes.addTo(rules.addObject().put("source", table.name().toString()), table);
      }
    }
    return YAML.writeValueAsString(root);
  }

  /** How DMS spells these depends on the source, and text holds any spelling unchanged. */
  private static ColumnType asDmsWritesIt(ColumnType type) {
    return switch (type.kind()) {
      case BITS -> type.precision() == 1 ? ColumnType.BOOLEAN : ColumnType.TEXT;
      case GEOMETRY, ARRAY -> ColumnType.TEXT;
      default -> type;
    };
  }
}
