package io.tailrace.reports.watch;

import io.tailrace.model.Json;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.databasemigration.model.MigrationTypeValue;
import software.amazon.awssdk.services.databasemigration.model.Replication;
import software.amazon.awssdk.services.databasemigration.model.ReplicationConfig;
import software.amazon.awssdk.services.databasemigration.model.ReplicationTask;
import tools.jackson.databind.JsonNode;

/** A provisioned task or a serverless replication, which DMS describes in different shapes. */
record DmsTask(
    String name,
    String arn,
    TaskHealth.Kind kind,
    boolean streamsChanges,
    String status,
    String stopReason,
    String lastFailure,
    int tablesErrored,
    String sourceArn,
    String targetArn,
    JsonNode settings,
    JsonNode mappings) {

  static DmsTask provisioned(ReplicationTask task) {
    return new DmsTask(
        task.replicationTaskIdentifier(),
        task.replicationTaskArn(),
        TaskHealth.Kind.PROVISIONED,
        task.migrationType() != MigrationTypeValue.FULL_LOAD,
        status(task.status()),
        stopReason(task.stopReason()),
        Objects.toString(task.lastFailureMessage(), ""),
        task.replicationTaskStats() == null
            ? 0
            : Objects.requireNonNullElse(task.replicationTaskStats().tablesErrored(), 0),
        task.sourceEndpointArn(),
        task.targetEndpointArn(),
        document(task.replicationTaskSettings()),
        document(task.tableMappings()));
  }

  static DmsTask serverless(ReplicationConfig config, Replication run) {
    return new DmsTask(
        config.replicationConfigIdentifier(),
        config.replicationConfigArn(),
        TaskHealth.Kind.SERVERLESS,
        config.replicationType() != MigrationTypeValue.FULL_LOAD,
        status(run.status()),
        stopReason(run.stopReason()),
        String.join(" ", run.failureMessages()),
        run.replicationStats() == null
            ? 0
            : Objects.requireNonNullElse(run.replicationStats().tablesErrored(), 0),
        config.sourceEndpointArn(),
        config.targetEndpointArn(),
        document(config.replicationSettings()),
        document(config.tableMappings()));
  }

  private static String status(@Nullable String status) {
    return Objects.toString(status, "created").toLowerCase(Locale.ROOT);
  }

  private static String stopReason(@Nullable String reason) {
    return Objects.toString(reason, "").replace("Stop Reason ", "");
  }

  private static JsonNode document(@Nullable String json) {
    return Json.MAPPER.readTree(Objects.toString(json, "{}"));
  }

  /** The last part of the ARN, by which CloudWatch knows the task. */
  String resourceId() {
    return arn.substring(arn.lastIndexOf(':') + 1);
  }

  boolean isRunning() {
    return status.equals("running");
  }

  /** A serverless replication that stays stopped is later deprovisioned. */
  boolean isStopped() {
    return status.equals("stopped") || status.startsWith("deprovision");
  }

  boolean hasFailed() {
    boolean badStop =
        stopReason.isEmpty()
            ? !lastFailure.isEmpty()
            : stopReason.matches("(?s).*(ERROR|LOW_MEMORY|LOW_DISK|LIMITS_REACHED).*");
    return status.startsWith("failed") || (isStopped() && badStop);
  }

  boolean hasMappingRule(String field, String text) {
    return mappings
        .path("rules")
        .valueStream()
        .anyMatch(rule -> rule.path(field).asString("").contains(text));
  }
}
