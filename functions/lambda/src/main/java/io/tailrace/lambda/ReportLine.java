package io.tailrace.lambda;

import static io.tailrace.aws.metrics.MetricLine.Unit.COUNT;
import static io.tailrace.aws.metrics.MetricLine.Unit.SECONDS;

import io.tailrace.aws.metrics.MetricLine;
import io.tailrace.engine.Report;
import io.tailrace.merge.TableCounts;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Outcome;
import io.tailrace.model.Rejection;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;

/** The log line of one delivery, from which CloudWatch also takes its metrics. */
final class ReportLine {
  // CloudWatch drops the metrics of a line that is over its size limit.
  private static final int MOST_TEXTS = 20;
  private static final int LONGEST_TEXT = 1000;

  private ReportLine() {}

  static MetricLine of(Report report, String function, Instant now) {
    MetricLine line = new MetricLine(now).dimension("Function", function);
    for (Operation operation : Operation.values()) {
      line.metric(metricName(operation), report.total(counts -> counts.changes(operation)), COUNT);
    }
    line.metric("Stale", report.total(TableCounts::stale), COUNT)
        .metric("Applied", report.records(Outcome.APPLIED), COUNT)
        .metric("LeftOut", report.records(Outcome.LEFT_OUT), COUNT)
        .metric("Housekeeping", report.records(Outcome.HOUSEKEEPING), COUNT)
        .metric("NeedsRepair", report.needingRepair().size(), COUNT)
        .metric("SetAside", report.total(TableCounts::setAside), COUNT)
        .metric("MissingValues", report.total(TableCounts::missingValues), COUNT)
        .metric("SchemaChanges", report.schemaChanges().size(), COUNT);
    report
        .latestSourceTime()
        .map(time -> Math.max(0, Duration.between(time, now).toMillis()) / 1000.0)
        .ifPresent(lag -> line.metric("LagSeconds", lag, SECONDS));
    return line.property("tables", shortened(report.tables().keySet()))
        .property("needsRepair", shortened(report.needingRepair().keySet()))
        .property("ddl", shortened(report.schemaChanges()))
        .property(
            "setAsideBecause",
            shortened(report.rejections().stream().map(Rejection::message).toList()));
  }

  private static String metricName(Operation operation) {
    return switch (operation) {
      case SNAPSHOT -> "Snapshots";
      case INSERT -> "Inserts";
      case UPDATE -> "Updates";
      case DELETE -> "Deletes";
      case TRUNCATE -> "Truncates";
    };
  }

  private static List<String> shortened(Collection<String> texts) {
    return texts.stream()
        .limit(MOST_TEXTS)
        .map(text -> text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + "..." : text)
        .toList();
  }
}
