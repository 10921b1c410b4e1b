package io.tailrace.aws.metrics;

import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** One log line in CloudWatch's embedded metric format, in the namespace {@code Tailrace}. */
public final class MetricLine {
  public static final String NAMESPACE = "Tailrace";

  /** The CloudWatch units in use. */
  public enum Unit {
    COUNT("Count"),
    SECONDS("Seconds"),
    MILLISECONDS("Milliseconds"),
    BYTES("Bytes"),
    NONE("None");

    private final String label;

    Unit(String label) {
      this.label = label;
    }
  }

  private final Fields line = new Fields();
  private final List<String> dimensions = new ArrayList<>();
  private final List<Fields> metrics = new ArrayList<>();

  public MetricLine(Instant time) {
    Fields directive =
        new Fields()
            .add("Namespace", NAMESPACE)
            .add("Dimensions", List.of(dimensions))
            .add("Metrics", metrics);
    line.add(
        "_aws",
        new Fields()
            .add("Timestamp", time.toEpochMilli())
            .add("CloudWatchMetrics", List.of(directive)));
  }

  /** Each distinct value is a separately billed metric, so offsets and file names go elsewhere. */
  public MetricLine dimension(String name, String value) {
    dimensions.add(name);
    line.add(name, value);
    return this;
  }

  public MetricLine metric(String name, Number value, Unit unit) {
    metrics.add(new Fields().add("Name", name).add("Unit", unit.label));
    line.add(name, value);
    return this;
  }

  /** Adds a searchable field that is no metric. It must hold no row value. */
  public MetricLine property(String name, Object value) {
    line.add(name, value);
    return this;
  }

  /** CloudWatch reads the line only when it is printed with nothing before or after it. */
  @Override
  public String toString() {
    return JsonValues.write(line);
  }
}
