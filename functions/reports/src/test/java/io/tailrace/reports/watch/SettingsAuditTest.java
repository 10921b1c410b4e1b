package io.tailrace.reports.watch;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.aws.s3.EndpointSettings;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.databasemigration.model.Endpoint;
import software.amazon.awssdk.services.databasemigration.model.ReplicationTask;

class SettingsAuditTest {
  private static final String STRICT =
      """
      "ErrorBehavior": {"DataErrorPolicy": "STOP_TASK", "DataTruncationErrorPolicy": "STOP_TASK"}\
      """;
  private static final String WHOLE_LOBS = "\"TargetMetadata\": {\"FullLobMode\": true}";
  private static final String BEFORE_IMAGE = "{\"rule-action\": \"add-before-image-columns\"}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mysql    | s3 addColumnName=true;csvNullValue=\\N                     |
          mysql    | s3 addColumnName=true                                      | CsvNullValue
          mysql    | s3 addColumnName=true;csvNullValue=null                    | CsvNullValue
          mysql    | s3 addColumnName=true;csvNullValue=                        | CsvNullValue
          mysql    | s3 csvNullValue=~                                          | AddColumnName
          mysql    | s3 csvNullValue=~;preserveTransactions=true;rfc4180=n      | Rfc4180
          mysql    | s3 dataFormat=parquet;cdcInsertsOnly=true                  | CdcInsertsOnly
          mysql    | s3 dataFormat=parquet;cdcInsertsAndUpdates=Y               | CdcInsertsAndUpdates
          mysql    | s3 dataFormat=parquet;parquetTimestampInMillisecond=true   | ParquetTimestampInMillisecond
          mysql    | s3 dataFormat=parquet;datePartitionTimezone=Europe/Paris   | DatePartitionTimezone
          mysql    | s3 dataFormat=parquet;datePartitionTimezone=UTC            |
          mysql    | kafka useLargeIntegerValue=true                            | IncludeNullAndEmpty
          mysql    | kinesis includeNullAndEmpty=true                           | UseLargeIntegerValue
          mysql    | redshift truncateColumns=true                              | TruncateColumns
          mysql    | redshift acceptAnyDate=true                                | AcceptAnyDate
          postgres | postgres                                                   | MapUnboundedNumericAsString
          mongodb  | redshift                                                   | ExtractDocId
          mongodb extractDocId=true | redshift                                  |
          mongodb nestingLevel=ONE  | redshift                                  | NestingLevel
          """)
  void namesTheEndpointSettingThatLosesData(String source, String target, String setting) {
    assertThat(audit(task("cdc", STRICT + "," + WHOLE_LOBS, BEFORE_IMAGE), source, target))
        .extracting(Risk::setting)
        .isEqualTo(setting == null ? List.of() : List.of(setting));
  }

  @Test
  void theDefaultsOfDmsLoseDataInSixWays() {
    assertThat(audit(task("full-load-and-cdc", "", ""), "mysql", "s3"))
        .extracting(Risk::setting)
        .containsExactly(
            "Before image",
            "CsvNullValue",
            "AddColumnName",
            "LobMaxSize",
            "DataErrorPolicy",
            "DataTruncationErrorPolicy");
  }

  @Test
  void aBeforeImageMattersOnlyWhereKeysChangeInALog() {
    String strict = STRICT + "," + WHOLE_LOBS;
    String asTaskSetting = strict + ", \"BeforeImageSettings\": {\"EnableBeforeImage\": true}";
    String parquet = "s3 dataFormat=parquet";
    String kafka = "kafka includeNullAndEmpty=true;useLargeIntegerValue=true";

    assertThat(audit(task("full-load", strict, ""), "mysql", parquet)).isEmpty();
    assertThat(audit(task("cdc", strict, ""), "mongodb extractDocId=true", parquet)).isEmpty();
    assertThat(audit(task("cdc", asTaskSetting, ""), "mysql", kafka)).isEmpty();
    assertThat(audit(task("cdc", asTaskSetting, ""), "mysql", parquet))
        .extracting(Risk::setting)
        .containsExactly("Before image");
  }

  @Test
  void aLobLimitIsARiskUnlessItFailsTheTask() {
    DmsTask limited = task("cdc", STRICT + ", \"TargetMetadata\": {\"LobMaxSize\": 64}", "");

    assertThat(audit(limited, "postgres", "mysql"))
        .singleElement()
        .satisfies(risk -> assertThat(risk.loss()).contains("64 KB"))
        .satisfies(risk -> assertThat(risk.fix()).contains("FailTasksOnLobTruncation"));
    assertThat(audit(limited, "postgres failTasksOnLobTruncation=true", "mysql")).isEmpty();
  }

  @Test
  void namesBatchApplyAndOmittedLobs() {
    String metadata = ", \"TargetMetadata\": {\"SupportLobs\": false, \"BatchApplyEnabled\": true}";

    assertThat(
            audit(task("cdc", STRICT + metadata, BEFORE_IMAGE), "mysql", "s3 dataFormat=parquet"))
        .extracting(Risk::setting)
        .containsExactly("BatchApplyEnabled", "SupportLobs");
  }

  @Test
  void theSettingsBlockWinsOverConnectionAttributes() {
    var settings =
        new EndpointSettings(
            Endpoint.builder()
                .extraConnectionAttributes("addColumnName=false;csvDelimiter=|")
                .s3Settings(s3 -> s3.addColumnName(true))
                .build());

    assertThat(settings.isOn("AddColumnName")).isTrue();
    assertThat(settings.text("CsvDelimiter")).contains("|");
  }

  private static DmsTask task(String type, String settings, String rules) {
    return DmsTask.provisioned(
        ReplicationTask.builder()
            .migrationType(type)
            .replicationTaskSettings("{" + settings + "}")
            .tableMappings("{\"rules\": [" + rules + "]}")
            .build());
  }

  private static List<Risk> audit(DmsTask task, String source, String target) {
    return SettingsAudit.risks(task, endpoint(source), endpoint(target));
  }

  private static EndpointSettings endpoint(String engineAndAttributes) {
    String[] parts = (engineAndAttributes + " ").split(" ", 2);
    return new EndpointSettings(
        Endpoint.builder()
            .engineName(parts[0])
            .extraConnectionAttributes(parts[1].strip())
            .build());
  }
}
