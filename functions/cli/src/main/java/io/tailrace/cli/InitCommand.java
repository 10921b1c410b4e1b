package io.tailrace.cli;

import io.tailrace.config.InvalidSetting;
import io.tailrace.source.Source;
import io.tailrace.source.SourceCatalog;
import io.tailrace.source.SourceCatalog.Table;
import io.tailrace.source.SourceIndexes;
import io.tailrace.source.SourceRules;
import io.tailrace.sql.Audits;
import io.tailrace.sql.audit.Audit;
import io.tailrace.sql.connect.Connector;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "init",
    description = "Write rules with the keys, columns, types and indexes of a source.")
final class InitCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "TABLE",
      description = "Names such as orders, shop.orders or 'shop.*'. Default: all.")
  private List<String> patterns = new ArrayList<>(List.of("*"));

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "A new file for the rules. Default: standard output.")
  private @Nullable Path output;

  @Option(
      names = "--indexes-only",
      description = "Leave out keys, columns and types, which only DMS files lack.")
  private boolean indexesOnly;

  @Mixin private SourceOptions source;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() throws IOException, SQLException {
    Connector database = source.source().connector();
    List<Table> tables = chosenTables(database);
    SourceIndexes indexes = new SourceIndexes(Audits.run(database, Audit::indexes));
    String rules =
        indexesOnly ? SourceRules.ofIndexes(tables, indexes) : SourceRules.of(tables, indexes);
    if (output == null) {
      terminal.out().print(rules);
    } else {
      try {
        Files.writeString(output, rules, StandardOpenOption.CREATE_NEW);
      } catch (FileAlreadyExistsException e) {
        throw new InvalidSetting(output + " exists and was left as it is. Name another file.");
      }
      terminal.out().printf("Wrote the rules of %,d tables to %s.%n", tables.size(), output);
    }
    tables.stream()
        .filter(table -> !indexesOnly && List.of().equals(table.schema().key()))
        .map(table -> TerminalText.line(table.name().toString()))
        .forEach(
            name ->
                terminal
                    .err()
                    .printf(
                        "%s has no primary key. If it is ever updated, give its rule a key.%n",
                        name));
    return ExitStatus.OK;
  }

  private List<Table> chosenTables(Connector database) throws SQLException {
    List<Table> tables;
    try (Connection catalog = database.open(new Properties())) {
      tables = SourceCatalog.read(catalog);
    }
    for (String pattern : patterns) {
      if (tables.stream().noneMatch(table -> Source.matches(table.name(), pattern))) {
        throw new InvalidSetting(
            "The source shows this login no table that matches %s.".formatted(pattern));
      }
    }
    return tables.stream()
        .filter(table -> patterns.stream().anyMatch(it -> Source.matches(table.name(), it)))
        .toList();
  }
}
