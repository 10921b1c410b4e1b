package io.tailrace.reports.watch;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.cloudwatch.model.Datapoint;
import software.amazon.awssdk.services.cloudwatch.model.Metric;
import software.amazon.awssdk.services.cloudwatch.model.RecentlyActive;
import software.amazon.awssdk.services.cloudwatch.model.Statistic;

/** How far the target of each task is behind its source, which only CloudWatch knows. */
final class DmsLag {
  private static final String NAMESPACE = "AWS/DMS";
  private static final String METRIC = "CDCLatencyTarget";
  private static final Duration WINDOW = Duration.ofMinutes(15);

  private final CloudWatchClient cloudWatch;
  private @Nullable List<Metric> series;

  DmsLag(CloudWatchClient cloudWatch) {
    this.cloudWatch = cloudWatch;
  }

  Optional<Long> seconds(DmsTask task) {
    return series().stream()
        .filter(metric -> describes(metric, task))
        .flatMap(metric -> recentPoints(metric).stream())
        .max(Comparator.comparing(Datapoint::timestamp))
        .map(point -> Math.round(point.maximum()));
  }

  /** The dimensions differ between the two kinds of task, but one always ends in the task's id. */
  private static boolean describes(Metric metric, DmsTask task) {
    return metric.dimensions().stream()
        .filter(dimension -> !dimension.name().startsWith("ReplicationInstance"))
        .anyMatch(dimension -> (":" + dimension.value()).endsWith(":" + task.resourceId()));
  }

  private List<Metric> series() {
    if (series == null) {
      series =
          cloudWatch
              .listMetricsPaginator(
                  request ->
                      request
                          .namespace(NAMESPACE)
                          .metricName(METRIC)
                          .recentlyActive(RecentlyActive.PT3_H))
              .metrics()
              .stream()
              .toList();
    }
    return series;
  }

  private List<Datapoint> recentPoints(Metric metric) {
    Instant now = Instant.now();
    return cloudWatch
        .getMetricStatistics(
            request ->
                request
                    .namespace(NAMESPACE)
                    .metricName(METRIC)
                    .dimensions(metric.dimensions())
                    .startTime(now.minus(WINDOW))
                    .endTime(now)
                    .period(60)
                    .statistics(Statistic.MAXIMUM))
        .datapoints();
  }
}
