package io.tailrace.source.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.rules.Rules;
import io.tailrace.sql.audit.Finding;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllowedValuesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          MySql    | decimal.handling.mode                        | String         | double.
          Postgres | decimal.handling.mode                        | string         | ''
          MySql    | decimal.handling.mode                        | ${env:DECIMAL} | float
          MySql    | snapshot.mode                                | recovery       | inital
          Postgres | snapshot.mode                                | when_needed    | recovery
          MySql    | time.precision.mode                          | isostring      | adaptive
          Postgres | time.precision.mode                          | adaptive       | conect
          MySql    | skipped.operations                           | t, d           | none,t
          Postgres | skipped.operations                           | none           | NONE
          MySql    | errors.tolerance                             | all            | NONE
          MySql    | binary.handling.mode                         | base64         | base32
          MySql    | event.converting.failure.handling.mode       | skip           | ignore
          MySql    | event.processing.failure.handling.mode       | ignore         | stop
          MariaDb  | bigint.unsigned.handling.mode                | long           | exact
          MariaDb  | include.schema.changes                       | TRUE           | yes
          Postgres | field.name.adjustment.mode                   | avro_unicode   | unicode
          Postgres | interval.handling.mode                       | numeric        | text
          Postgres | lsn.flush.mode                               | manual         | driver
          Postgres | publication.autocreate.mode                  | no_tables      | all
          Postgres | publish.via.partition.root                   | false          | 1
          Postgres | value.converter.schemas.enable               | true           | on
          Postgres | transforms.it.delete.tombstone.handling.mode | rewrite        | none
          Postgres | transforms.it.delete.handling.mode           | none           | rewite
          """)
  void aValueThatIsNotAllowedIsTheSettingsOnlyFinding(
      String database, String name, String allowed, String other) {
    assertThat(findings(database, name, allowed))
        .noneMatch(finding -> finding.problem().contains("not allowed"));
    assertThat(findings(database, name, other))
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.severity()).isEqualTo(Finding.Severity.ERROR);
              assertThat(finding.problem()).contains("not allowed");
            });
  }

  @Test
  void theFixListsTheAllowedValues() {
    assertThat(findings("MySql", "decimal.handling.mode", "double."))
        .extracting(Finding::fix)
        .containsExactly("Write one of precise, string, double. Then run this again.");
  }

  @Test
  void anOlderDebeziumsSnapshotModeIsJudgedByWhatItLoses() {
    assertThat(findings("MySql", "snapshot.mode", "schema_only"))
        .extracting(Finding::fix)
        .containsExactly("Set snapshot.mode=initial");
  }

  private static List<Finding> findings(String database, String name, String value) {
    Map<String, String> values = new HashMap<>();
    values.put("connector.class", database + "Connector");
    values.put("transforms", "it");
    values.put("transforms.it.type", "io.debezium.transforms.ExtractNewRecordState");
    values.put(name, value);
    ConnectorSettings connector = new ConnectorSettings(values);
    CopyScope scope = new CopyScope(List.of(), connector, Rules.NONE, table -> table);
    return new ConnectorChecks(connector, scope)
        .run().stream().filter(finding -> finding.subject().equals(name)).toList();
  }
}
