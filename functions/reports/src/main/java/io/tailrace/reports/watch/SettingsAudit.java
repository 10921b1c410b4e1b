package io.tailrace.reports.watch;

import io.tailrace.aws.s3.EndpointSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Finds the settings of a task and its two endpoints that lose data. */
final class SettingsAudit {
  private static final int DEFAULT_LOB_KILOBYTES = 32;
  private static final String[] POSTGRES = {"postgres", "aurora-postgresql"};
  private static final String TURN_OFF =
      "Set it to false on the target endpoint, then reload the tables.";

  private final DmsTask task;
  private final EndpointSettings source;
  private final EndpointSettings target;
  private final List<Risk> risks = new ArrayList<>();

  private SettingsAudit(DmsTask task, EndpointSettings source, EndpointSettings target) {
    this.task = task;
    this.source = source;
    this.target = target;
  }

  static List<Risk> risks(DmsTask task, EndpointSettings source, EndpointSettings target) {
    var audit = new SettingsAudit(task, source, target);
    if (task.streamsChanges() && target.engineIs("s3", "kafka", "kinesis")) {
      audit.changeLog();
    }
    if (target.engineIs("s3")) {
      audit.files();
    }
    if (target.engineIs("kafka", "kinesis")) {
      audit.messages();
    }
    if (target.engineIs("redshift", "redshift-serverless")) {
      audit.redshift();
    }
    if (audit.readsDocuments()) {
      audit.documents();
    }
    if (source.engineIs(POSTGRES) && target.engineIs(POSTGRES)) {
      audit.numerics();
    }
    audit.largeObjects();
    audit.badRows();
    return List.copyOf(audit.risks);
  }

  /** Targets that receive a log of changes instead of having them applied. */
  private void changeLog() {
    boolean beforeImage =
        task.hasMappingRule("rule-action", "add-before-image-columns")
            || (!target.engineIs("s3")
                && task.settings().at("/BeforeImageSettings/EnableBeforeImage").asBoolean(false));
    // A document's _id cannot change.
    if (!beforeImage && !readsDocuments()) {
      report(
          "Before image",
          "A key change arrives with only the new key, so the row under the old key stays.",
          target.engineIs("s3")
              ? "Add a mapping rule add-before-image-columns with prefix BI_ and filter pk-only."
              : "Set BeforeImageSettings.EnableBeforeImage to true, with ColumnFilter pk-only.");
    }
    if (target.isOn("CdcInsertsOnly")) {
      report("CdcInsertsOnly", "Updates and deletes are left out.", TURN_OFF);
    }
    if (target.isOn("CdcInsertsAndUpdates")) {
      report("CdcInsertsAndUpdates", "Deletes are left out.", TURN_OFF);
    }
    if (task.settings().at("/TargetMetadata/BatchApplyEnabled").asBoolean(false)) {
      report(
          "BatchApplyEnabled",
          "Batch apply can lose changes on this kind of target.",
          "Set TargetMetadata.BatchApplyEnabled to false in the task settings.");
    }
  }

  private void files() {
    if (target.is("DataFormat", "parquet")) {
      if (target.isOn("ParquetTimestampInMillisecond")) {
        report("ParquetTimestampInMillisecond", "Microseconds are cut off.", TURN_OFF);
      }
    } else {
      csv();
    }
    boolean localNames =
        target
            .text("DatePartitionTimezone")
            .filter(zone -> !zone.matches("|(Etc/)?UTC"))
            .isPresent();
    if (localNames && !task.hasMappingRule("expression", "$AR_H_CHANGE_SEQ")) {
      report(
          "DatePartitionTimezone",
          "File names run backwards when the clocks change, so an older change can win.",
          "Remove it, or add a mapping rule add-column with the expression $AR_H_CHANGE_SEQ.");
    }
  }

  private void csv() {
    if (target.text("CsvNullValue").orElse("").matches("(?i)|null|\"\"|''")) {
      report(
          "CsvNullValue",
          "NULL cannot be told from an empty string or from the text NULL.",
          "Set it on the target endpoint to a marker that no value equals, such as \\N.");
    }
    if (target.isTurnedOff("Rfc4180")) {
      report(
          "Rfc4180",
          "Values are not quoted, so a delimiter or line break in one splits its row.",
          "Set it to true on the target endpoint, then reload the tables.");
    }
    // DMS allows no header in transaction-ordered files.
    if (!target.isOn("AddColumnName") && !target.isOn("PreserveTransactions")) {
      report(
          "AddColumnName",
          "Files name no columns, so after a change of columns values can land in the wrong one.",
          "Set it to true on the target endpoint.");
    }
  }

  private void messages() {
    if (!target.isOn("IncludeNullAndEmpty")) {
      report(
          "IncludeNullAndEmpty",
          "NULL and empty values are both left out, so they cannot be told apart.",
          "Set it to true on the target endpoint.");
    }
    if (!target.isOn("UseLargeIntegerValue")) {
      report(
          "UseLargeIntegerValue",
          "Integers of more than 16 digits arrive in scientific notation.",
          "Set it to true on the target endpoint.");
    }
  }

  private void redshift() {
    if (target.isOn("TruncateColumns")) {
      report("TruncateColumns", "Text is cut to the width of its column.", TURN_OFF);
    }
    if (target.isOn("AcceptAnyDate")) {
      report("AcceptAnyDate", "Dates that Redshift cannot read become NULL.", TURN_OFF);
    }
  }

  private void documents() {
    if (source.is("NestingLevel", "one")) {
      report(
          "NestingLevel",
          "Table mode drops fields that the first %s documents lack, and misses new collections."
              .formatted(source.text("DocsToInvestigate").orElse("1000")),
          "Set it to none on the source endpoint, or raise DocsToInvestigate.");
    } else if (task.streamsChanges() && !source.isOn("ExtractDocId")) {
      report(
          "ExtractDocId",
          "Rows have no _id column, so updates and deletes cannot find theirs.",
          "Set it to true on the source endpoint, then reload the tables.");
    }
  }

  /** DMS cuts these numbers for every target, but has a remedy only for PostgreSQL. */
  private void numerics() {
    if (!source.isOn("MapUnboundedNumericAsString")) {
      report(
          "MapUnboundedNumericAsString",
          "A numeric column with no declared precision is cut to 28 digits, 6 after the point.",
          "Add MapUnboundedNumericAsString=true to both endpoints' connection attributes.");
    }
  }

  private void largeObjects() {
    JsonNode metadata = task.settings().path("TargetMetadata");
    if (!metadata.path("SupportLobs").asBoolean(true)) {
      report(
          "SupportLobs",
          "Large text, JSON and binary columns are left out.",
          "Set TargetMetadata.SupportLobs to true in the task settings, then reload the tables.");
    } else if (!metadata.path("FullLobMode").asBoolean(false)
        && !source.isOn("FailTasksOnLobTruncation")) {
      report(
          "LobMaxSize",
          "Large text, JSON and binary values are cut at %d KB."
              .formatted(metadata.path("LobMaxSize").asInt(DEFAULT_LOB_KILOBYTES)),
          source.engineIs(POSTGRES) || source.engineIs("oracle")
              ? "Set FailTasksOnLobTruncation to true on the source endpoint."
              : "Keep TargetMetadata.LobMaxSize above the largest value in the source.");
    }
  }

  private void badRows() {
    for (String policy : List.of("DataErrorPolicy", "DataTruncationErrorPolicy")) {
      String action = task.settings().path("ErrorBehavior").path(policy).asString("LOG_ERROR");
      if (Set.of("LOG_ERROR", "IGNORE_RECORD").contains(action)) {
        report(
            policy,
            "With %s the task runs on past a row that it could not copy whole.".formatted(action),
            "Set ErrorBehavior.%s to SUSPEND_TABLE or STOP_TASK in the task settings."
                .formatted(policy));
      }
    }
  }

  private boolean readsDocuments() {
    return source.engineIs("mongodb", "docdb");
  }

  private void report(String setting, String loss, String fix) {
    risks.add(new Risk(setting, loss, fix));
  }
}
