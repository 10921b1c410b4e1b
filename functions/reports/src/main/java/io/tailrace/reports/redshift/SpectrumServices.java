package io.tailrace.reports.redshift;

import io.tailrace.aws.AwsClients;
import io.tailrace.aws.S3Location;
import io.tailrace.reports.redshift.SpectrumSettings.Login;
import io.tailrace.reports.spectrum.Archive;
import io.tailrace.reports.spectrum.CostReporter;
import io.tailrace.reports.spectrum.FolderStore;
import io.tailrace.reports.spectrum.LiveView;
import io.tailrace.reports.spectrum.Reading;
import io.tailrace.reports.spectrum.ScanView;
import io.tailrace.reports.spectrum.Tariff;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import software.amazon.awssdk.core.SdkClient;
import software.amazon.awssdk.core.exception.SdkException;

/** Connects the cost report to Redshift and S3 for one run. */
public final class SpectrumServices implements AutoCloseable {
  private final SpectrumSettings settings;
  private final AwsClients aws;
  private final List<SdkClient> opened = new ArrayList<>();

  public SpectrumServices(SpectrumSettings settings, AwsClients aws) {
    this.settings = settings;
    this.aws = aws;
  }

  /** The archive at an {@code s3://} prefix or in a folder. */
  public Archive archive(String location) {
    return new Archive(
        S3Location.isUri(location)
            ? new S3Store(closedLater(aws.s3()), S3Location.parse(location))
            : new FolderStore(Path.of(location)));
  }

  /** Starts reading the view. A statement that is still running at the deadline is cancelled. */
  public LiveView view(Instant deadline) {
    Login login = settings.login();
    ScanView view = settings.view();
    return LiveView.open(new DataApi(closedLater(aws.redshiftData()), login, deadline), view);
  }

  /** Prices a reading of the warehouse as its kind is billed. */
  public CostReporter reporter(Reading reading, LocalDate today) {
    Tariff tariff = settings.tariff();
    List<String> notes = new ArrayList<>();
    String cluster = settings.login().cluster();
    if (cluster == null) {
      tariff = Tariff.FREE;
      notes.add("Redshift Serverless has no scan charge: scans are paid for in its RPU hours.");
    } else {
      try {
        if (hasRgNodes(cluster)) {
          tariff = Tariff.FREE;
          notes.add("RG nodes have no scan charge: scans are paid for in the node hours.");
        }
      } catch (SdkException e) {
        notes.add(
            "The node type could not be read (redshift:DescribeClusters). If the cluster has RG"
                + " nodes, its scans carry no charge.");
      }
    }
    return new CostReporter(reading, tariff, settings.budget(), notes, today);
  }

  private boolean hasRgNodes(String cluster) {
    return closedLater(aws.redshift())
        .describeClusters(request -> request.clusterIdentifier(cluster))
        .clusters()
        .stream()
        .anyMatch(found -> String.valueOf(found.nodeType()).startsWith("rg."));
  }

  private <C extends SdkClient> C closedLater(C client) {
    opened.add(client);
    return client;
  }

  @Override
  public void close() {
    opened.forEach(SdkClient::close);
  }
}
