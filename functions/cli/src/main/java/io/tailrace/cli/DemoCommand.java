package io.tailrace.cli;

import io.tailrace.aws.Connectors;
import io.tailrace.cli.embedded.EmbeddedDatabase;
import io.tailrace.cli.input.Input;
import io.tailrace.cli.input.Inputs;
import io.tailrace.config.Settings;
import io.tailrace.engine.Report;
import io.tailrace.lambda.FunctionRuntime;
import io.tailrace.lambda.KafkaHandler;
import io.tailrace.merge.TableCounts;
import io.tailrace.source.Source;
import io.tailrace.source.verify.Verifier;
import io.tailrace.sql.connect.Connector;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "demo", description = "Play three short stories into the embedded database.")
final class DemoCommand implements Callable<Integer> {
  /**
   * Only this schema and the source's are cleared, so the demo can be repeated beside the user's
   * own tables.
   */
  static final String SCHEMA = "demo";

  private record Step(String file, String title) {}

  private static final List<Step> KAFKA_STORY =
      List.of(
          new Step("story/1-insert.json", "Two rows are inserted, and the table is created"),
          new Step("story/2-new-column.json", "The source has a new column, with a default"),
          new Step("story/3-widened-type.json", "The source has widened a type"),
          new Step("story/4-update.json", "The kettle's price is updated"),
          new Step("story/5-delete.json", "The teapot is deleted"),
          new Step("story/5-delete.json", "The same batch comes again"),
          new Step(
              "story/1-insert.json", "So does the first: the old price and the teapot stay gone"),
          new Step(
              "migration/1-rows.json", "A column is renamed, and its rows come before its DDL"),
          new Step("migration/2-rename.json", "The DDL comes, and the copy follows it"));

  private final Path events = Path.of(System.getProperty("tailrace.root", "."), "events");
  private int stepNumber;

  @Mixin private Terminal terminal;

  @Override
  public Integer call() throws IOException, SQLException, InterruptedException {
    try (EmbeddedDatabase database =
        EmbeddedDatabase.open(terminal.stateFolder(), terminal.settings())) {
      String url = database.url() + "&currentSchema=" + SCHEMA;
      Settings settings =
          new Settings(
              Map.of(
                  Connectors.DESTINATION_URL,
                  url,
                  "TAILRACE_RULES",
                  events.resolve("dms-rules.yaml").toString()));
      try (Connection connection = Connector.of(url).open(new Properties());
          Statement sql = connection.createStatement();
          FunctionRuntime runtime = new FunctionRuntime(settings, line -> {})) {
        // A second demo waits here until the first one's connection closes.
        sql.execute("SELECT pg_advisory_lock(hashtext('tailrace demo'))");
        sql.execute("DROP SCHEMA IF EXISTS %1$s CASCADE; CREATE SCHEMA %1$s".formatted(SCHEMA));
        sql.execute("SET TIME ZONE 'UTC'");
        playKafka(runtime, sql);
        playDms(runtime, settings, sql);
        playRepair(runtime, settings, sql, Connector.of(url));
      }
    }
    terminal
        .out()
        .printf(
            "The tables are still there. Try: %s sql \"SELECT * FROM products\"%n",
            System.getProperty("tailrace.command", "tailrace"));
    return ExitStatus.OK;
  }

  private void playKafka(FunctionRuntime runtime, Statement sql) throws IOException, SQLException {
    terminal.out().printf("Debezium events from Kafka, through the Lambda handler%n%n");
    KafkaHandler handler = new KafkaHandler(runtime);
    for (Step step : KAFKA_STORY) {
      try (InputStream event = Files.newInputStream(events.resolve(step.file))) {
        show("%s (events/%s)".formatted(step.title, step.file), handler.apply(event, null), sql);
      }
    }
  }

  private void playDms(FunctionRuntime runtime, Settings settings, Statement sql)
      throws SQLException {
    terminal
        .out()
        .printf("DMS files from S3, in the worst order: newest first, the full load last%n%n");
    try (Inputs inputs = new Inputs(settings, runtime.rules(), terminal.in())) {
      List<Input> files =
          new ArrayList<>(inputs.deliveries(List.of(events.resolve("dms").toString())));
      Collections.reverse(files);
      for (Input file : files) {
        String name = file.name().substring(file.name().lastIndexOf("events/dms/"));
        show(name, runtime.deliver(null, file::read), sql);
      }
    }
  }

  private void playRepair(
      FunctionRuntime runtime, Settings settings, Statement sql, Connector database)
      throws SQLException, InterruptedException {
    terminal.out().printf("A PostgreSQL migration, which no event describes%n%n");
    sql.execute(
        """
        DROP SCHEMA IF EXISTS demo_source CASCADE; CREATE SCHEMA demo_source;
        CREATE TABLE demo_source.shops (id integer PRIMARY KEY, name text);
        INSERT INTO demo_source.shops VALUES (1, 'Harbour'), (2, 'Old Town');
        ALTER TABLE demo_source.shops ADD plan text DEFAULT 'free';
        INSERT INTO demo_source.shops VALUES (3, 'Airport', 'pro')""");
    try (Inputs inputs = new Inputs(settings, runtime.rules(), terminal.in())) {
      for (Input file : inputs.deliveries(List.of(events.resolve("repair").toString()))) {
        Report report = runtime.deliver(null, file::read);
        show(
            "A row has a new column, so the table is marked (events/repair/shops.jsonl)",
            report,
            sql);
        report.needingRepair().values().stream()
            .flatMap(List::stream)
            .forEach(reason -> terminal.out().println("needs_repair: " + reason.detail()));
      }
    }
    Verifier.Request request =
        new Verifier.Request(
            List.of("demo_source.shops"), Verifier.Action.REPAIR, Duration.ZERO, 0);
    long repaired =
        new Verifier(new Source(database, ""), runtime.engine(), database, request)
            .run(table -> {})
            .get(0)
            .repaired();
    terminal
        .out()
        .printf(
            "%n%d. `verify --repair` reads the source, repairs %d row(s) and clears the mark%n%n",
            ++stepNumber, repaired);
    print("shops", sql);
  }

  private void show(String title, Report report, Statement sql) throws SQLException {
    terminal.out().printf("%d. %s%n%n", ++stepNumber, title);
    ReportView.of(report).printSchemaChanges(terminal);
    long stale = report.total(TableCounts::stale);
    if (stale > 0) {
      terminal.out().printf("%d change(s) skipped as repeated or out of date.%n%n", stale);
    }
    // The story's one batch without a row is the DDL of suppliers.
    for (String table :
        report.tables().isEmpty() ? Set.of("suppliers") : report.tables().keySet()) {
      print(table, sql);
    }
  }

  private void print(String table, Statement sql) throws SQLException {
    try (ResultSet rows = sql.executeQuery(sourceColumnsOf(table, sql))) {
      new QueryResult(rows).print(terminal, Format.TABLE);
    }
    terminal.out().println();
  }

  private static String sourceColumnsOf(String table, Statement sql) throws SQLException {
    try (ResultSet query =
        sql.executeQuery(
            """
            SELECT format('SELECT %%s FROM %%I ORDER BY 1',
                          string_agg(quote_ident(column_name), ', ' ORDER BY ordinal_position), table_name)
            FROM information_schema.columns
            WHERE table_schema = current_schema AND table_name = %s
              AND NOT starts_with(column_name, '_tailrace_')
            GROUP BY table_name"""
                .formatted(sql.enquoteLiteral(table)))) {
      query.next();
      return query.getString(1);
    }
  }
}
