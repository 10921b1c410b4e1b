package io.tailrace.reports.watch;

import io.tailrace.aws.s3.EndpointSettings;
import io.tailrace.config.Settings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.databasemigration.DatabaseMigrationClient;
import software.amazon.awssdk.services.databasemigration.model.Endpoint;

/** Judges the health and the settings of the DMS tasks in one Region. It changes nothing. */
public final class DmsWatch {
  /** In a list of task names, stands for every task. */
  private static final String ALL = "all";

  private static final EndpointSettings DELETED = new EndpointSettings(Endpoint.builder().build());

  private final DmsInventory inventory;
  private final CloudWatchClient cloudWatch;

  public DmsWatch(DatabaseMigrationClient dms, CloudWatchClient cloudWatch) {
    this.inventory = new DmsInventory(dms);
    this.cloudWatch = cloudWatch;
  }

  public static List<String> tasksNamedIn(Settings settings) {
    List<String> names =
        Stream.of(settings.optional("TAILRACE_DMS_TASKS").orElse("").split("[,\\s]+"))
            .filter(name -> !name.isEmpty())
            .toList();
    return names.isEmpty() ? List.of(ALL) : names;
  }

  /** Checks the tasks with these names or ARNs, and returns the worst first. */
  public List<TaskHealth> check(List<String> names) {
    List<DmsTask> tasks = inventory.tasks();
    Map<String, EndpointSettings> endpoints = inventory.endpointsByArn();
    var lag = new DmsLag(cloudWatch);
    List<TaskHealth> results = new ArrayList<>();
    for (DmsTask task : tasks) {
      if (names.stream().anyMatch(name -> selects(name, task))) {
        results.add(check(task, endpoints, lag));
      }
    }
    for (String name : names) {
      if (!name.equalsIgnoreCase(ALL) && tasks.stream().noneMatch(task -> selects(name, task))) {
        results.add(TaskHealth.notFound(name));
      }
    }
    results.sort(
        Comparator.comparing(TaskHealth::verdict).reversed().thenComparing(TaskHealth::name));
    return results;
  }

  private static boolean selects(String name, DmsTask task) {
    return name.equalsIgnoreCase(ALL)
        || name.equalsIgnoreCase(task.name())
        || name.equals(task.arn());
  }

  private TaskHealth check(DmsTask task, Map<String, EndpointSettings> endpoints, DmsLag lag) {
    List<TableHealth> tables = inventory.tables(task).stream().map(TableHealth::of).toList();
    // The task's own count stands in when DMS gives no statistics per table.
    int tablesInError =
        Math.max(task.tablesErrored(), (int) tables.stream().filter(TableHealth::inError).count());
    return new TaskHealth(
        task.name(),
        task.kind(),
        TaskHealth.Verdict.of(task, tablesInError),
        task.status(),
        task.stopReason(),
        task.lastFailure(),
        task.isRunning() && task.streamsChanges() ? lag.seconds(task).orElse(null) : null,
        tablesInError,
        tables,
        SettingsAudit.risks(
            task,
            endpoints.getOrDefault(task.sourceArn(), DELETED),
            endpoints.getOrDefault(task.targetArn(), DELETED)));
  }
}
