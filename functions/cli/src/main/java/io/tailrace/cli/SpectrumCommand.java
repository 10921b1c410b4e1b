package io.tailrace.cli;

import io.tailrace.config.InvalidSetting;
import io.tailrace.reports.redshift.SpectrumServices;
import io.tailrace.reports.redshift.SpectrumSettings;
import io.tailrace.reports.redshift.SpectrumSettings.Name;
import io.tailrace.reports.spectrum.Archive;
import io.tailrace.reports.spectrum.CostReport;
import io.tailrace.reports.spectrum.CostReporter;
import io.tailrace.reports.spectrum.Reading;
import io.tailrace.reports.spectrum.ViewExport;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "spectrum",
    description = "Report what Redshift Spectrum scans cost, and where money can be saved.",
    footer = {"%nTry it with no cluster:", "  tailrace spectrum --from events/spectrum-export.csv"})
final class SpectrumCommand implements Callable<Integer> {
  private static final Duration LONGEST_WAIT = Duration.ofHours(1);

  private final Map<Name, String> options = new EnumMap<>(Name.class);

  @Option(
      names = "--from",
      paramLabel = "FILE",
      description = "A CSV export of SVL_S3QUERY_SUMMARY or SYS_EXTERNAL_QUERY_DETAIL.")
  private @Nullable Path export;

  @Option(
      names = "--month",
      paramLabel = "YYYY-MM",
      description = "Default: all that was read or, with a store, the latest month.")
  private @Nullable YearMonth month;

  @Mixin private ReportOutput output;
  @Mixin private Terminal terminal;

  @Option(names = "--cluster", paramLabel = "NAME", description = "A provisioned cluster to read.")
  void cluster(String name) {
    options.put(Name.CLUSTER, name);
  }

  @Option(
      names = "--workgroup",
      paramLabel = "NAME",
      description = "A Serverless workgroup to read.")
  void workgroup(String name) {
    options.put(Name.WORKGROUP, name);
  }

  @Option(names = "--database", paramLabel = "NAME", description = "Where to log in. Default: dev.")
  void database(String name) {
    options.put(Name.DATABASE, name);
  }

  @Option(names = "--secret", paramLabel = "ARN", description = "Log in with this secret.")
  void secret(String arn) {
    options.put(Name.SECRET, arn);
  }

  @Option(
      names = "--db-user",
      paramLabel = "NAME",
      description = "Log in as this user. Default: your IAM identity.")
  void user(String name) {
    options.put(Name.USER, name);
  }

  @Option(
      names = "--view",
      paramLabel = "VIEW",
      description = "svcs, svl or sys. Default: svcs, or sys on Serverless.")
  void view(String name) {
    options.put(Name.VIEW, name);
  }

  @Option(names = "--price", paramLabel = "USD", description = "The price of a TB. Default: 5.")
  void price(String usd) {
    options.put(Name.PRICE, usd);
  }

  @Option(
      names = "--budget",
      paramLabel = "USD",
      description = "A month's budget, to compare the projection with.")
  void budget(String usd) {
    options.put(Name.BUDGET, usd);
  }

  @Option(
      names = "--store",
      paramLabel = "PLACE",
      description = "An s3:// prefix or folder that keeps each day. Alone, it is only read.")
  void store(String location) {
    options.put(Name.STORE, location);
  }

  @Override
  public Integer call() throws IOException {
    SpectrumSettings settings = new SpectrumSettings(terminal.settings(), options);
    try (SpectrumServices services = new SpectrumServices(settings, terminal.aws())) {
      CostReporter reporter = reporter(settings, services);
      // A trial on some export must not end up in the store that the environment names.
      Optional<String> store =
          export == null || options.containsKey(Name.STORE) ? settings.store() : Optional.empty();
      CostReport report =
          store.isPresent()
              ? archived(reporter, services.archive(store.get()))
              : month == null ? reporter.ofReading() : reporter.ofReading(month);
      output.write(report.publication());
    }
    return ExitStatus.OK;
  }

  private CostReporter reporter(SpectrumSettings settings, SpectrumServices services) {
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    if (export != null
        && (options.containsKey(Name.CLUSTER) || options.containsKey(Name.WORKGROUP))) {
      throw new InvalidSetting("--from takes the place of --cluster and --workgroup. Give one.");
    } else if (export == null && settings.namesWarehouse()) {
      return services.reporter(
          services.view(Instant.now().plus(LONGEST_WAIT)).reading(today), today);
    } else if (export == null && settings.store().isEmpty()) {
      throw new InvalidSetting(
          "Say what to read: --from FILE, --cluster NAME, --workgroup NAME or --store PLACE.");
    }
    Reading reading = export == null ? Reading.NONE : ViewExport.read(export);
    return new CostReporter(reading, settings.tariff(), settings.budget(), List.of(), today);
  }

  private CostReport archived(CostReporter reporter, Archive archive) {
    archive.update(reporter.reading(), reporter.tariff());
    return reporter.ofArchive(archive, month != null ? month : reporter.lastMonth());
  }
}
