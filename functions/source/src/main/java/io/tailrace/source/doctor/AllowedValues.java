package io.tailrace.source.doctor;

import io.tailrace.sql.audit.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The values that Debezium 3.6 and Kafka Connect allow for the settings that the doctor judges. A
 * misspelt value would otherwise pass for a harmless one.
 */
final class AllowedValues {
  /**
   * A setting with a fixed set of values.
   *
   * @param allowed a pattern for them
   * @param advice the same for people
   */
  private record Choice(String name, String allowed, String advice) {
    Choice orFormerly(String values) {
      return new Choice(name, allowed + "|(?i:" + values + ")", advice);
    }

    boolean isBrokenBy(ConnectorSettings connector) {
      return connector.names().contains(name)
          && !connector.isProvided(name)
          && !connector.get(name).orElse("").matches(allowed);
    }

    Finding finding() {
      return Finding.error(
          "connector",
          name,
          "Its value is not allowed, so the connector may not start.",
          "Write %s. Then run this again.".formatted(advice));
    }
  }

  private static final String FAILURE_MODES = "fail, warn, skip, ignore";
  private static final String SNAPSHOT_MODES =
      "initial, always, when_needed, initial_only, no_data, configuration_based, custom";
  private static final String TIME_MODES =
      "adaptive_time_microseconds, microseconds, nanoseconds, isostring, connect";

  /** Older releases take these, and the check of snapshot.mode says what they lose. */
  private static final String FORMER_SNAPSHOT_MODES = "never|schema_only";

  private static final List<Choice> COMMON =
      List.of(
          // Unlike the others, these two are read in lower case only.
          new Choice(
              "skipped.operations",
              "none|[cudtr](\\s*,\\s*[cudtr])*,?",
              "none, or some of c, u, d and t with commas, in lower case"),
          new Choice("errors.tolerance", "none|all", "none or all, in lower case"),
          oneOf("event.converting.failure.handling.mode", "fail, warn, skip"),
          oneOf("event.processing.failure.handling.mode", FAILURE_MODES),
          oneOf("decimal.handling.mode", "precise, string, double"),
          oneOf("binary.handling.mode", "bytes, base64, base64-url-safe, hex"),
          oneOf("field.name.adjustment.mode", "none, avro, avro_unicode"),
          flag("value.converter.schemas.enable"),
          flag("value.converter.replace.null.with.default"),
          flag("value.converter.ignore.default.for.nullables"),
          flag("value.converter.connect.meta.data"));

  private static final List<Choice> MYSQL =
      List.of(
          oneOf("snapshot.mode", SNAPSHOT_MODES + ", recovery").orFormerly(FORMER_SNAPSHOT_MODES),
          oneOf("time.precision.mode", TIME_MODES),
          oneOf("event.deserialization.failure.handling.mode", FAILURE_MODES),
          oneOf("inconsistent.schema.handling.mode", FAILURE_MODES),
          oneOf("bigint.unsigned.handling.mode", "precise, long"),
          flag("include.schema.changes"),
          flag("schema.history.internal.store.only.captured.tables.ddl"),
          flag("schema.history.internal.skip.unparseable.ddl"),
          flag("enable.time.adjuster"));

  private static final List<Choice> POSTGRES =
      List.of(
          oneOf("snapshot.mode", SNAPSHOT_MODES).orFormerly(FORMER_SNAPSHOT_MODES),
          oneOf("time.precision.mode", "adaptive, " + TIME_MODES),
          oneOf("interval.handling.mode", "string, numeric"),
          oneOf("lsn.flush.mode", "connector, connector_and_driver, manual"),
          oneOf("publication.autocreate.mode", "all_tables, filtered, no_tables, disabled"),
          flag("publish.via.partition.root"),
          flag("include.unknown.datatypes"),
          flag("slot.drop.on.stop"));

  private AllowedValues() {}

  static List<Finding> check(ConnectorSettings connector) {
    List<Choice> choices = new ArrayList<>(COMMON);
    choices.addAll(connector.isFor("Postgres") ? POSTGRES : MYSQL);
    connector.transforms("ExtractNewRecordState").stream()
        .flatMap(AllowedValues::ofFlattening)
        .forEach(choices::add);
    return choices.stream()
        .filter(choice -> choice.isBrokenBy(connector))
        .map(Choice::finding)
        .toList();
  }

  private static Stream<Choice> ofFlattening(String prefix) {
    return Stream.of(
        oneOf(
            prefix + "delete.tombstone.handling.mode",
            "rewrite, rewrite-with-tombstone, tombstone, delete-to-tombstone, drop"),
        flag(prefix + "replace.null.with.default"),
        // Only older releases read these two.
        oneOf(prefix + "delete.handling.mode", "rewrite, none, drop"),
        flag(prefix + "drop.tombstones"));
  }

  private static Choice oneOf(String name, String values) {
    return new Choice(name, "(?i:" + values.replace(", ", "|") + ")", "one of " + values);
  }

  private static Choice flag(String name) {
    return new Choice(name, "(?i:true|false)", "true or false");
  }
}
