package io.tailrace.cli;

import io.tailrace.reports.html.Numbers;
import io.tailrace.source.doctor.ConnectorFile;
import io.tailrace.source.doctor.ConnectorSettings;
import io.tailrace.source.doctor.Diagnosis;
import io.tailrace.source.doctor.Doctor;
import io.tailrace.sql.audit.Finding;
import io.tailrace.sql.audit.Finding.Severity;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description = "Say what a source, its connector, the rules and the destination would lose.")
final class DoctorCommand implements Callable<Integer> {
  /** The shape that {@code --format json} prints. */
  record DiagnosisView(
      boolean ok, long tables, List<FindingView> findings, List<String> notChecked) {}

  record FindingView(String severity, String check, String subject, String problem, String fix) {
    static FindingView of(Finding it) {
      String severity = it.severity().name().toLowerCase(Locale.ROOT);
      return new FindingView(severity, it.check(), it.subject(), it.problem(), it.fix());
    }
  }

  @Mixin private SourceOptions source;

  @Option(
      names = "--connector",
      paramLabel = "FILE",
      description = "The Debezium connector's settings, as JSON, properties or YAML.")
  private @Nullable Path connectorFile;

  @Mixin private DestinationOptions options;
  @Mixin private FormatOption format;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() throws IOException, SQLException {
    ConnectorSettings connector = connectorFile == null ? null : ConnectorFile.read(connectorFile);
    Diagnosis diagnosis;
    try (CommandDestination destination = options.open()) {
      Doctor.Copy copy =
          destination.isGiven()
              ? new Doctor.Copy(destination.connector(), destination::engine)
              : null;
      diagnosis = new Doctor(source.source(), connector, destination.rules(), copy).examine();
    }
    boolean ok = diagnosis.count(Severity.ERROR) == 0;
    List<FindingView> findings = diagnosis.findings().stream().map(FindingView::of).toList();
    if (format.value() == Format.JSON) {
      terminal.printJson(
          new DiagnosisView(ok, diagnosis.tables(), findings, diagnosis.notChecked()));
    } else {
      print(findings, diagnosis);
    }
    return ok ? ExitStatus.OK : ExitStatus.FAILED;
  }

  private void print(List<FindingView> findings, Diagnosis diagnosis) {
    PrintWriter out = terminal.out();
    for (FindingView finding : findings) {
      out.printf(
          "%s: %s [%s]%n  %s%n  Fix: %s%n%n",
          finding.severity,
          TerminalText.line(finding.subject),
          finding.check,
          TerminalText.line(finding.problem),
          TerminalText.line(finding.fix));
    }
    diagnosis.notChecked().forEach(part -> out.println("Not checked: " + part));
    out.printf(
        "Checked %s: %s, %s.%n",
        Numbers.count(diagnosis.tables(), "table", "tables"),
        Numbers.count(diagnosis.count(Severity.ERROR), "error", "errors"),
        Numbers.count(diagnosis.count(Severity.WARNING), "warning", "warnings"));
  }
}
