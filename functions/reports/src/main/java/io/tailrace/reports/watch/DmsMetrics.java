package io.tailrace.reports.watch;

import io.tailrace.aws.metrics.MetricLine;
import io.tailrace.aws.metrics.MetricLine.Unit;
import io.tailrace.reports.watch.TaskHealth.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The metrics of one check: a line per task, then the totals that the alarms read. */
public final class DmsMetrics {
  /** Keeps a line far below the size at which CloudWatch stops reading its metrics. */
  private static final int MOST_TABLES_NAMED = 100;

  private DmsMetrics() {}

  public static List<MetricLine> lines(String function, List<TaskHealth> tasks, Instant time) {
    List<MetricLine> lines = new ArrayList<>();
    for (TaskHealth task : tasks) {
      lines.add(
          totals(function, List.of(task), time)
              .dimension("Task", task.name())
              .property("Verdict", task.verdict())
              .property("Status", task.status())
              .property("StopReason", task.stopReason())
              .property(
                  "Tables",
                  task.tables().stream()
                      .filter(TableHealth::inError)
                      .limit(MOST_TABLES_NAMED)
                      .map(TableHealth::name)
                      .toList())
              .property("Risks", task.risks()));
    }
    lines.add(totals(function, tasks, time).property("Tasks", tasks.size()));
    return lines;
  }

  private static MetricLine totals(String function, List<TaskHealth> tasks, Instant time) {
    MetricLine line =
        new MetricLine(time)
            .dimension("Function", function)
            .metric("DmsFailedTasks", count(tasks, Verdict.FAILED), Unit.COUNT)
            .metric("DmsStoppedTasks", count(tasks, Verdict.STOPPED), Unit.COUNT)
            .metric(
                "DmsTablesInError",
                tasks.stream().mapToInt(TaskHealth::tablesInError).sum(),
                Unit.COUNT)
            .metric(
                "DmsRiskySettings",
                tasks.stream().mapToInt(task -> task.risks().size()).sum(),
                Unit.COUNT);
    tasks.stream()
        .map(TaskHealth::lagSeconds)
        .filter(Objects::nonNull)
        .max(Long::compare)
        .ifPresent(lag -> line.metric("DmsLagSeconds", lag, Unit.SECONDS));
    return line;
  }

  private static long count(List<TaskHealth> tasks, Verdict verdict) {
    return tasks.stream().filter(task -> task.verdict() == verdict).count();
  }
}
