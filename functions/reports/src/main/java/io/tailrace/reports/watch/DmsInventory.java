package io.tailrace.reports.watch;

import static java.util.stream.Collectors.toMap;

import io.tailrace.aws.s3.EndpointSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import software.amazon.awssdk.core.pagination.sync.SdkIterable;
import software.amazon.awssdk.services.databasemigration.DatabaseMigrationClient;
import software.amazon.awssdk.services.databasemigration.model.DescribeEndpointsResponse;
import software.amazon.awssdk.services.databasemigration.model.DescribeReplicationConfigsResponse;
import software.amazon.awssdk.services.databasemigration.model.DescribeReplicationTableStatisticsResponse;
import software.amazon.awssdk.services.databasemigration.model.DescribeReplicationTasksResponse;
import software.amazon.awssdk.services.databasemigration.model.DescribeReplicationsResponse;
import software.amazon.awssdk.services.databasemigration.model.DescribeTableStatisticsResponse;
import software.amazon.awssdk.services.databasemigration.model.Endpoint;
import software.amazon.awssdk.services.databasemigration.model.InvalidResourceStateException;
import software.amazon.awssdk.services.databasemigration.model.Replication;
import software.amazon.awssdk.services.databasemigration.model.ReplicationConfig;
import software.amazon.awssdk.services.databasemigration.model.ResourceNotFoundException;
import software.amazon.awssdk.services.databasemigration.model.TableStatistics;

/** The DMS calls of the watch, each read to its last page. */
final class DmsInventory {
  private static final int PAGE = 100;
  private static final int TABLE_PAGE = 500;

  private final DatabaseMigrationClient dms;

  DmsInventory(DatabaseMigrationClient dms) {
    this.dms = dms;
  }

  List<DmsTask> tasks() {
    List<DmsTask> tasks = new ArrayList<>();
    all(
            dms.describeReplicationTasksPaginator(request -> request.maxRecords(PAGE)),
            DescribeReplicationTasksResponse::replicationTasks)
        .forEach(task -> tasks.add(DmsTask.provisioned(task)));
    List<ReplicationConfig> configs =
        all(
            dms.describeReplicationConfigsPaginator(request -> request.maxRecords(PAGE)),
            DescribeReplicationConfigsResponse::replicationConfigs);
    Map<String, Replication> runs =
        all(
                dms.describeReplicationsPaginator(request -> request.maxRecords(PAGE)),
                DescribeReplicationsResponse::replications)
            .stream()
            .collect(toMap(Replication::replicationConfigArn, run -> run, (first, later) -> later));
    Replication neverStarted = Replication.builder().build();
    for (ReplicationConfig config : configs) {
      tasks.add(
          DmsTask.serverless(
              config, runs.getOrDefault(config.replicationConfigArn(), neverStarted)));
    }
    return tasks;
  }

  Map<String, EndpointSettings> endpointsByArn() {
    return all(
            dms.describeEndpointsPaginator(request -> request.maxRecords(PAGE)),
            DescribeEndpointsResponse::endpoints)
        .stream()
        .collect(toMap(Endpoint::endpointArn, EndpointSettings::new, (first, later) -> later));
  }

  List<TableStatistics> tables(DmsTask task) {
    try {
      return task.kind() == TaskHealth.Kind.SERVERLESS
          ? all(
              dms.describeReplicationTableStatisticsPaginator(
                  request -> request.replicationConfigArn(task.arn()).maxRecords(PAGE)),
              DescribeReplicationTableStatisticsResponse::replicationTableStatistics)
          : all(
              dms.describeTableStatisticsPaginator(
                  request -> request.replicationTaskArn(task.arn()).maxRecords(TABLE_PAGE)),
              DescribeTableStatisticsResponse::tableStatistics);
    } catch (InvalidResourceStateException noStatisticsInThisState) {
      return List.of();
    }
  }

  /** DMS may answer "not found" in place of an empty list. */
  private static <P, T> List<T> all(SdkIterable<P> pages, Function<P, List<T>> items) {
    try {
      return pages.stream().flatMap(page -> items.apply(page).stream()).toList();
    } catch (ResourceNotFoundException none) {
      return List.of();
    }
  }
}
