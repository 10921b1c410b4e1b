package io.tailrace.cli;

import io.tailrace.cli.input.Input;
import io.tailrace.cli.input.Inputs;
import io.tailrace.reports.analyze.Analysis;
import io.tailrace.reports.analyze.Analyzer;
import io.tailrace.rules.Rules;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "analyze",
    description = "Show what a stream of changes is made of, without writing to any database.")
final class AnalyzeCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "INPUT",
      arity = "1..*",
      description = "Anything that apply takes, oldest first.")
  private List<String> arguments;

  @Mixin private RulesOption rulesOption;
  @Mixin private ReportOutput output;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() throws IOException {
    Rules rules = rulesOption.load();
    Analyzer analyzer = new Analyzer(rules);
    try (Inputs inputs = new Inputs(terminal.settings(), rules, terminal.in())) {
      for (Input input : inputs.deliveries(arguments)) {
        if (input.size() == Input.UNKNOWN_SIZE) {
          input.read(analyzer);
        } else {
          analyzer.readFile(input::read);
        }
      }
    }
    Analysis analysis = analyzer.analysis();
    output.write(analysis.publication());
    return analysis.unreadable() > 0 ? ExitStatus.SET_ASIDE : ExitStatus.OK;
  }
}
