package io.tailrace.source.verify;

import io.tailrace.model.Refusal;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Target;
import io.tailrace.schema.Table;
import java.util.ArrayList;
import java.util.List;

/** One destination table on its way to a result. */
final class TableJob {

  /** A part of the work. */
  interface Step {
    void run() throws InterruptedException;
  }

  private final String name;
  private final Findings findings;
  private final List<Feed> feeds = new ArrayList<>();
  private final List<SourceTable> sources = new ArrayList<>();

  TableJob(String name, int mostListed) {
    this.name = name;
    findings = new Findings(mostListed);
  }

  String name() {
    return name;
  }

  Findings findings() {
    return findings;
  }

  /** Empty if the rules do not fit the table, which the findings then say. */
  List<Feed> feeds() {
    return feeds;
  }

  List<SourceTable> sources() {
    return sources;
  }

  Target target() {
    return feeds.get(0).target();
  }

  /** The table as it is now. */
  Table table(Sides sides) {
    return sides.repairs().tableOf(target());
  }

  /** A rule that does not fit one table is no reason to leave the others unchecked. */
  boolean attempt(Step step) throws InterruptedException {
    try {
      step.run();
      return true;
    } catch (Refusal refusal) {
      findings.problem("Cannot compare it: " + refusal.getMessage());
      return false;
    }
  }

  TableResult result() {
    return findings.result(name, sources.stream().map(SourceTable::toString).distinct().toList());
  }
}
