package io.tailrace.source.doctor;

import static io.tailrace.source.doctor.SettingCheck.mustBe;
import static io.tailrace.source.doctor.SettingCheck.mustBeUnset;
import static io.tailrace.source.doctor.SettingCheck.mustNotBe;

import io.tailrace.sql.audit.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** What a Debezium connector's own settings lose. The defaults are those of Debezium 3.6. */
record ConnectorChecks(ConnectorSettings connector, CopyScope scope) {
  private static final String PROPAGATE = "column.propagate.source.type";
  private static final String HEARTBEAT = "heartbeat.interval.ms";
  private static final String PLACEHOLDER = "__debezium_unavailable_value";
  private static final String DECIMALS = "(numeric|decimal|money).*";
  private static final String FINER_THAN_MILLISECONDS =
      "(time|timestamp|datetime)(\\([4-6]\\).*| with.*)";
  private static final String SKIPS_EVENTS = "An event that the connector cannot read is skipped.";

  private static final List<SettingCheck> COMMON =
      List.of(
          mustBe(
              "skipped.operations",
              "none",
              "t",
              "Some operations are left out, by default truncates, so their rows stay in the copy."),
          mustNotBe(
              "snapshot.mode",
              "never|no_data|schema_only|initial_only",
              "initial",
              "initial",
              "The connector sends only the rows that exist or only later changes, not both."),
          mustBeUnset("snapshot.select.statement.overrides", "The snapshot may leave out rows.")
              .asWarning(),
          mustBe(
              "event.converting.failure.handling.mode",
              "fail",
              "warn",
              "A value that Debezium cannot convert becomes NULL."),
          mustBe("event.processing.failure.handling.mode", "fail", "fail", SKIPS_EVENTS),
          mustBe(
              "errors.tolerance",
              "none",
              "none",
              "A record that cannot be converted or sent is skipped."),
          mustNotBe("time.precision.mode", "connect", "", "", "Times are cut to milliseconds.")
              .harmingTypes(FINER_THAN_MILLISECONDS),
          mustBe(
              "unavailable.value.placeholder",
              PLACEHOLDER,
              PLACEHOLDER,
              "Another placeholder is not recognised, and overwrites unchanged large values."),
          mustBe(
                  "binary.handling.mode",
                  "bytes",
                  "bytes",
                  "Binary comes as text, and some rows wait for a rule with `binary_text`.")
              .asWarning(),
          mustNotBe(
                  PROPAGATE,
                  "",
                  ".*",
                  "",
                  "Lengths, precisions and unsigned types are unknown to the copy.")
              .asWarning(),
          mustNotBe(
                  HEARTBEAT,
                  "0",
                  "60000",
                  "0",
                  "The position of a quiet connector falls behind the source's log.")
              .asWarning());

  private static final List<SettingCheck> MYSQL =
      List.of(
          mustBe(
                  "include.schema.changes",
                  "true",
                  "true",
                  "The schema-change topic is off, so renames, re-created tables and new columns' defaults cannot be followed.")
              .asWarning(),
          mustBe(
                  "schema.history.internal.store.only.captured.tables.ddl",
                  "false",
                  "false",
                  "The DDL of gh-ost's and pt-online-schema-change's shadow tables is left out.")
              .asWarning(),
          mustBe(
              "schema.history.internal.skip.unparseable.ddl",
              "false",
              "false",
              "After DDL that Debezium cannot parse, values can land in the wrong columns."),
          mustBe("event.deserialization.failure.handling.mode", "fail", "fail", SKIPS_EVENTS),
          mustBe("inconsistent.schema.handling.mode", "fail", "fail", SKIPS_EVENTS),
          mustNotBe(
                  "decimal.handling.mode", "double", "precise", "precise", "Decimals are rounded.")
              .harmingTypes(DECIMALS),
          mustBe("enable.time.adjuster", "false", "true", "Years below 100 move to 1970-2069.")
              .harmingTypes("date.*"),
          mustBeUnset("snapshot.fetch.size", "With it, the snapshot corrupts TIME values.")
              .harmingTypes("time(\\(.*)?"));

  private static final List<SettingCheck> POSTGRES =
      List.of(
          mustNotBe("decimal.handling.mode", "double", "string", "precise", "Decimals are rounded.")
              .harmingTypes(DECIMALS),
          mustNotBe(
                  "decimal.handling.mode",
                  "precise",
                  "string",
                  "precise",
                  "NaN and infinities in a numeric arrive as NULL.")
              .harmingTypes("numeric.*")
              .asWarning(),
          mustBe(
                  "interval.handling.mode",
                  "string",
                  "numeric",
                  "Months and days become an average number of microseconds.")
              .harmingTypes("interval.*"),
          mustBe(
                  "include.unknown.datatypes",
                  "true",
                  "false",
                  "Columns of a type that Debezium does not know are left out.")
              .harming((table, column) -> column.exotic()),
          mustBe(
              "slot.drop.on.stop",
              "false",
              "false",
              "The changes made while the connector is stopped are lost."));

  List<Finding> run() {
    List<SettingCheck> checks = new ArrayList<>(COMMON);
    List<Finding> findings = new ArrayList<>();
    if (connector.isFor("Postgres")) {
      checks.addAll(POSTGRES);
      if (!connector.get("lsn.flush.mode").orElse("").equalsIgnoreCase("connector_and_driver")) {
        checks.add(
            mustNotBe(
                    "heartbeat.action.query",
                    "",
                    "SELECT pg_logical_emit_message(true, 'tailrace-heartbeat', '')",
                    "",
                    "A heartbeat alone does not advance a quiet database's slot, so the log can fill the source's disk.")
                .asWarning());
      }
    } else {
      checks.addAll(MYSQL);
      checks.add(unsignedCheck());
    }
    connector.names().stream()
        .filter(name -> name.matches("column\\.truncate\\.to\\.\\d+\\.chars"))
        .map(
            name ->
                mustBeUnset(name, "Longer values are cut.")
                    .harming((table, column) -> connector.lists(name, table + "." + column.name())))
        .forEach(checks::add);
    checks.forEach(check -> check.run(connector, scope).ifPresent(findings::add));
    checkLists(findings);
    findings.addAll(new ConverterChecks(connector, scope).run());
    // What a value would lose is beside the point while the connector does not take it.
    for (Finding refused : AllowedValues.check(connector)) {
      findings.removeIf(finding -> finding.subject().equals(refused.subject()));
      findings.add(refused);
    }
    return findings.stream().distinct().toList();
  }

  /** The value that wraps around can be restored where the column's type is propagated. */
  private SettingCheck unsignedCheck() {
    return mustBe(
            "bigint.unsigned.handling.mode",
            "precise",
            "long",
            "A BIGINT UNSIGNED from 2^63 arrives negative.")
        .harming(
            (table, column) ->
                column.type().matches("bigint.* unsigned.*")
                    && !connector.lists(PROPAGATE, table + "." + column.name()));
  }

  private void checkLists(List<Finding> findings) {
    if (scope.capturesNothing()) {
      findings.add(
          Finding.warning(
              "connector",
              "include and exclude lists",
              "They take none of the tables that this login sees, so all of those were checked.",
              "Correct the connector's database, schema and table lists, or name its database in --source."));
      return;
    }
    for (Pattern pattern : connector.patterns("table.include.list")) {
      if (scope.tables().stream()
          .noneMatch(table -> pattern.matcher(table.name().toString()).matches())) {
        findings.add(
            Finding.warning(
                "connector",
                "table.include.list",
                "`%s` matches no table that this login sees.".formatted(pattern),
                "Write it as schema.table, or grant the login SELECT on that table."));
      }
    }
  }
}
