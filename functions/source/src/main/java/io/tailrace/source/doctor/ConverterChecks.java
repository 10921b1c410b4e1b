package io.tailrace.source.doctor;

import static io.tailrace.source.doctor.SettingCheck.mustBe;
import static io.tailrace.source.doctor.SettingCheck.mustNotBe;

import io.tailrace.model.SourceTable;
import io.tailrace.sql.audit.AuditedTable.Column;
import io.tailrace.sql.audit.Finding;
import java.util.ArrayList;
import java.util.List;

/** What Kafka Connect's converters and transforms do to a connector's records. */
record ConverterChecks(ConnectorSettings connector, CopyScope scope) {
  private static final String VALUE = "value.converter";
  private static final String JSON = "org.apache.kafka.connect.json.JsonConverter";
  private static final String USE_JSON =
      "Set value.converter=" + JSON + " and value.converter.replace.null.with.default=false";
  private static final String DEFAULT_FOR_NULL =
      "A NULL in a column that has a default arrives as that default.";
  private static final String NEEDS_A_SCHEMA =
      "(numeric|decimal|money|date|time|bytea|.*binary|.*blob|bit).*";

  List<Finding> run() {
    List<Finding> findings = new ArrayList<>();
    List<SettingCheck> checks = new ArrayList<>();
    String converter = connector.get(VALUE).orElse("");
    if (converter.equals(JSON) || converter.equals("JsonConverter")) {
      checks.add(keepsNull(VALUE + ".replace.null.with.default", "false", "true"));
      checks.add(
          mustBe(
                  VALUE + ".schemas.enable",
                  "true",
                  "true",
                  "Without a schema, dates are stored as numbers, and decimals and binary as text.")
              .harming(this::needsASchema));
    } else if (converter.matches(".*(Protobuf|String|ByteArray)Converter")) {
      findings.add(
          Finding.error(
              "connector",
              VALUE,
              "Tailrace reads JSON and Avro, so every record would be set aside.",
              USE_JSON));
    } else if (converter.startsWith("io.confluent.")) {
      checks.add(keepsNull(VALUE + ".ignore.default.for.nullables", "true", "false"));
    } else if (converter.isEmpty()) {
      findings.add(
          losesNull("The worker's converter is used, and is taken to have its default settings. ")
              .finding(USE_JSON, scope));
    } else {
      findings.add(
          losesNull("This converter has no known setting that keeps NULL. ")
              .finding(USE_JSON + ", or drop the defaults of the columns that take NULL.", scope));
    }
    if (converter.contains("Avro")) {
      checks.add(
          mustBe(
              VALUE + ".connect.meta.data",
              "true",
              "true",
              "Dates and times lose their types and are stored as numbers."));
      checkAvroNames(findings);
    }
    if (connector.get("key.converter").orElse("").endsWith("ProtobufConverter")) {
      findings.add(
          Finding.error(
              "connector",
              "key.converter",
              "Tailrace cannot read Protobuf keys.",
              "Set key.converter=" + JSON));
    }
    connector
        .transforms("ExtractNewRecordState")
        .forEach(prefix -> checkFlattening(prefix, checks, findings));
    checks.forEach(check -> check.run(connector, scope).ifPresent(findings::add));
    return findings;
  }

  private void checkAvroNames(List<Finding> findings) {
    String setting = "field.name.adjustment.mode";
    String mode = connector.get(setting).orElse("none");
    // Unlike the other mode, this one also spells out underscores.
    String kept = mode.equalsIgnoreCase("avro_unicode") ? "[A-Za-z][A-Za-z0-9]*" : "[A-Za-z_]\\w*";
    for (String column : scope.columnsWhere((table, it) -> !it.name().matches(kept))) {
      findings.add(
          mode.equalsIgnoreCase("none")
              ? Finding.error(
                  "connector",
                  column,
                  "Avro forbids this name, so the connector stops.",
                  "Rename the column, or set %s=avro".formatted(setting))
              : Finding.warning(
                  "connector",
                  column,
                  "It arrives under another name, because of %s.".formatted(setting),
                  "Use that name in the rules, and `rename` it back."));
    }
  }

  private void checkFlattening(String prefix, List<SettingCheck> checks, List<Finding> findings) {
    checks.add(keepsNull(prefix + "replace.null.with.default", "false", "true"));
    String dropsDeletes = "Deletes are dropped, so their rows stay in the copy.";
    checks.add(
        mustNotBe(prefix + "delete.tombstone.handling.mode", "drop", "rewrite", "", dropsDeletes));
    // Before Debezium 2.5 the tombstone could stand in for the delete.
    if (!connector.get(prefix + "drop.tombstones").orElse("").equalsIgnoreCase("false")) {
      checks.add(mustNotBe(prefix + "delete.handling.mode", "drop", "rewrite", "", dropsDeletes));
    }
    findings.add(
        Finding.warning(
            "connector",
            prefix + "type",
            "Flattened records carry no truncates or old values.",
            "Remove this transform. Tailrace reads Debezium's envelope."));
  }

  private boolean needsASchema(SourceTable table, Column column) {
    return column.type().matches(NEEDS_A_SCHEMA)
        && !scope.ruleOf(table).columns().containsKey(column.name());
  }

  private static SettingCheck keepsNull(String name, String right, String unset) {
    return mustBe(name, right, unset, DEFAULT_FOR_NULL).harming(ConverterChecks::hasDefaultForNull);
  }

  private static SettingCheck losesNull(String why) {
    return mustBe(VALUE, JSON, "", why + DEFAULT_FOR_NULL)
        .harming(ConverterChecks::hasDefaultForNull);
  }

  private static boolean hasDefaultForNull(SourceTable table, Column column) {
    return column.nullable() && column.hasDefault() && !column.generated();
  }
}
