package io.tailrace.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import io.tailrace.aws.AwsClients;
import io.tailrace.aws.metrics.MetricLine;
import io.tailrace.aws.metrics.MetricLine.Unit;
import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import io.tailrace.reports.redshift.SpectrumServices;
import io.tailrace.reports.redshift.SpectrumSettings;
import io.tailrace.reports.spectrum.Archive;
import io.tailrace.reports.spectrum.CostReport;
import io.tailrace.reports.spectrum.CostReporter;
import io.tailrace.reports.spectrum.LiveView;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Runs once a day: saves what the scan view holds, then reports on the month up to yesterday. The
 * event is not read, since every run catches up on all that it can.
 */
public final class SpectrumCostHandler implements RequestStreamHandler {
  private static final Duration TIME_TO_CANCEL = Duration.ofSeconds(10);

  private final SpectrumSettings settings;
  private final AwsClients aws;
  private final Clock clock;
  private final Consumer<String> log;

  public SpectrumCostHandler() {
    this(Settings.fromEnvironment(), Clock.systemUTC(), HandlerOutput::log);
  }

  SpectrumCostHandler(Settings settings, Clock clock, Consumer<String> log) {
    this.settings = new SpectrumSettings(settings, Map.of());
    this.aws = new AwsClients(settings);
    this.clock = clock;
    this.log = log;
  }

  @Override
  public void handleRequest(InputStream event, OutputStream response, Context context)
      throws IOException {
    HandlerOutput.guard(() -> run(response, context));
  }

  private void run(OutputStream response, Context context) throws IOException {
    Instant deadline =
        Instant.now().plusMillis(context.getRemainingTimeInMillis()).minus(TIME_TO_CANCEL);
    LocalDate today = LocalDate.now(clock);
    try (SpectrumServices services = new SpectrumServices(settings, aws)) {
      Archive archive = services.archive(store());
      LiveView view = services.view(deadline);
      CostReporter reporter = services.reporter(view.reading(today), today);
      List<LocalDate> saved = archive.update(reporter.reading(), reporter.tariff());

      YearMonth month = YearMonth.from(today.minusDays(1));
      YearMonth before = month.minusMonths(1);
      if (!reporter.startsAfter(before)) {
        // Days caught up in the first week of a month can belong to the one before.
        archive.publish(before, reporter.ofFinishedDays(archive, before));
      }
      CostReport report = reporter.ofFinishedDays(archive, month);
      archive.publish(month, report);

      log.accept(
          metrics(report, view)
              .dimension("Function", context.getFunctionName())
              .property("daysSaved", saved.stream().map(LocalDate::toString).toList())
              .toString());
      response.write(report.publication().json().getBytes(UTF_8));
    }
  }

  private String store() {
    return settings
        .store()
        .orElseThrow(
            () ->
                new InvalidSetting(
                    "%s is not set. Give the s3:// prefix that keeps the daily files."
                        .formatted(SpectrumSettings.Name.STORE)));
  }

  /** Yesterday is always on record by now, and is the report's last day. */
  private MetricLine metrics(CostReport report, LiveView view) {
    CostReport.Total yesterday = report.byDay().get(report.byDay().size() - 1);
    CostReport.Projection month = Objects.requireNonNull(report.projection());
    return new MetricLine(clock.instant())
        .metric("SpectrumDailyCostUsd", yesterday.costUsd().doubleValue(), Unit.NONE)
        .metric("SpectrumScannedBytes", yesterday.scannedBytes(), Unit.BYTES)
        .metric("SpectrumMonthCostUsd", month.monthToDateUsd().doubleValue(), Unit.NONE)
        .metric("SpectrumProjectedCostUsd", month.projectedUsd().doubleValue(), Unit.NONE)
        .metric("SpectrumOwnQueriesOnly", view.seesOnlyItself() ? 1 : 0, Unit.COUNT)
        .property("notes", report.notes());
  }
}
