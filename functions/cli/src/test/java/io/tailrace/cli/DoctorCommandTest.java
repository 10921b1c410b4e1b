package io.tailrace.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.Json;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class DoctorCommandTest {
  @TempDir Path folder;

  @OnEachServer
  void theRecommendedSettingsPassWhereDebeziumsDefaultsDoNot(Server server) throws IOException {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = server.newDatabase()) {
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, note varchar(9) DEFAULT 'a', plain int, day date)");
      ObjectNode defaults = recommended(source).retain("connector.class");

      assertThat(findings(source, recommended(source), "--to", copy.url()))
          .noneMatch(finding -> finding.startsWith("error") || finding.contains("connector"));
      assertThat(
              copy.values(
                  "SELECT table_name FROM information_schema.tables WHERE table_schema = '%s'"
                      .formatted(copy.name())))
          .isEmpty();
      assertThat(findings(source, defaults))
          .contains(
              "error connector skipped.operations",
              "error connector event.converting.failure.handling.mode",
              "error connector value.converter");
      var run =
          new Cli(folder).run("doctor", "--source", source.url(), "--connector", save(defaults));
      assertThat(run.status()).isEqualTo(ExitStatus.FAILED);
      assertThat(run.out())
          .contains("Fix: Set skipped.operations=none", "affects " + source.name() + ".t.note.");
    }
  }

  @Test
  void eachOfPostgresFaultsIsFoundAndItsFixMendsIt() throws IOException {
    try (TestDatabase source = Server.POSTGRES.newDatabase()) {
      source.execute(
          "CREATE TABLE \"No key\" (a int)",
          "CREATE TABLE deferred (id int PRIMARY KEY DEFERRABLE)",
          "CREATE TABLE by_index (id int PRIMARY KEY, email text NOT NULL UNIQUE)",
          "ALTER TABLE by_index REPLICA IDENTITY USING INDEX by_index_email_key",
          "CREATE UNLOGGED TABLE scratch (id int PRIMARY KEY)",
          "CREATE TABLE arrays (id int PRIMARY KEY, a float8[], b text[], c interval[])",
          "CREATE TABLE computed (id int PRIMARY KEY, b int GENERATED ALWAYS AS (id * 2) STORED)");

      assertThat(findings(source, recommended(source)))
          .filteredOn(finding -> finding.startsWith("error"))
          .containsExactlyInAnyOrder(
              "error replica-identity No key",
              "error deferrable-key deferred",
              "error replica-identity by_index",
              "error unlogged scratch",
              "error large-array arrays.a",
              "error column-type arrays.c",
              "error generated-column computed.b");

      runFixes(source, recommended(source));
      String rules = "tables: [{source: computed, exclude_columns: [b]}]";
      assertThat(findings(source, recommended(source), "--rules", rules))
          .noneMatch(finding -> finding.startsWith("error"));
    }
  }

  @Test
  void anExistingPublicationCountsAndNotTheConnectorsSetting() throws IOException {
    try (TestDatabase source = Server.POSTGRES.newDatabase()) {
      source.execute(
          "CREATE TABLE sales (id int PRIMARY KEY) PARTITION BY RANGE (id)",
          "CREATE TABLE sales_1 PARTITION OF sales DEFAULT",
          "CREATE TABLE forgotten (id int PRIMARY KEY)");
      ObjectNode connector = recommended(source).put("publication.name", source.name());
      assertThat(findings(source, connector))
          .contains("warning partitions sales")
          .noneMatch(finding -> finding.startsWith("error"));
      assertThat(findings(source, connector.deepCopy().without("publish.via.partition.root")))
          .contains("error partitions sales");

      source.execute(
          "CREATE PUBLICATION %s FOR TABLE sales WITH (publish = 'insert')"
              .formatted(source.name()));
      try {
        assertThat(findings(source, connector))
            .contains(
                "error partitions sales",
                "error publication forgotten",
                "error publication " + source.name());
        runFixes(source, connector);
        assertThat(findings(source, connector.put("table.exclude.list", ".*\\.sales_\\d{1,2}")))
            .noneMatch(finding -> finding.matches(".*(partitions|publication).*"));
      } finally {
        source.execute("DROP PUBLICATION " + source.name());
      }
    }
  }

  @OnEachServer
  void cascadesAreLostOnlyWhereTheLogLacksThem(Server server) throws IOException {
    try (TestDatabase source = server.newDatabase()) {
      String child =
          "CREATE TABLE %s (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES parent (id) %s)";
      source.execute(
          "CREATE TABLE parent (id int PRIMARY KEY)",
          child.formatted("deleted", "ON DELETE CASCADE"),
          child.formatted("emptied", "ON DELETE RESTRICT ON UPDATE SET NULL"),
          child.formatted("guarded", "ON DELETE RESTRICT"));

      assertThat(findings(source, recommended(source)))
          .filteredOn(finding -> finding.startsWith("error"))
          .isEqualTo(
              server == Server.POSTGRES
                  ? List.of()
                  : List.of("error cascade deleted", "error cascade emptied"));
      runFixes(source, recommended(source));
      assertThat(findings(source, recommended(source))).noneMatch(it -> it.startsWith("error"));
    }
  }

  @Test
  void mySqlsZeroDatesAndAMissingSchemaTopicAreFound() throws IOException {
    try (TestDatabase source = Server.mysqlFamily().newDatabase()) {
      source.execute(
          "SET sql_mode = ''",
          "CREATE TABLE t (id int PRIMARY KEY, good date, bad datetime NOT NULL)",
          "INSERT INTO t VALUES (1, '2020-10-10', '0000-00-00')");

      assertThat(findings(source, recommended(source).put("include.schema.changes", false)))
          .contains("error zero-date t.bad", "warning connector include.schema.changes")
          .doesNotContain("error zero-date t.good");
    }
  }

  @Test
  void aConverterThatReplacesNullIsAnErrorOnceAColumnHasADefault() throws IOException {
    try (TestDatabase source = Server.POSTGRES.newDatabase()) {
      source.execute("CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL DEFAULT 1)");
      ObjectNode glue = avro(source, "glue");
      ObjectNode flat =
          recommended(source)
              .put("transforms", "a, flat")
              .put("transforms.flat.type", "io.debezium.transforms.ExtractNewRecordState");
      assertThat(findings(source, glue)).contains("warning connector value.converter");

      source.execute("ALTER TABLE t ALTER n DROP NOT NULL");
      assertThat(findings(source, glue)).contains("error connector value.converter");
      assertThat(findings(source, avro(source, "apicurio")))
          .contains("error connector value.converter");
      assertThat(findings(source, avro(source, "confluent")))
          .noneMatch(it -> it.contains("connector"));
      assertThat(findings(source, flat))
          .contains("error connector transforms.flat.replace.null.with.default");
    }
  }

  @OnEachServer
  void rulesThatMissAndADestinationThatRefusesAreFound(Server server) throws IOException {
    try (TestDatabase source = server.newDatabase();
        TestDatabase copy = server.newDatabase()) {
      source.execute(
          "CREATE TABLE people (id int PRIMARY KEY, email text)",
          "CREATE TABLE orders (id int PRIMARY KEY)",
          "CREATE TABLE items (id int PRIMARY KEY)");
      String rules =
          """
          tables:
            - {source: people, mask: {emial: redact}}
            - {source: invoices}
            - {source: orders, where: {state: paid}}
            - {source: items, destination: tailrace_items}
          """;

      assertThat(findings(source, recommended(source), "--rules", rules, "--to", copy.url()))
          .contains(
              "error rule people",
              "warning rule invoices",
              "error rule orders",
              "error destination items");
    }
  }

  @OnEachServer
  void missingGrantsComeWithTheStatementsThatGiveThem(Server server) throws IOException {
    try (TestDatabase source = server.newDatabase()) {
      boolean postgres = server == Server.POSTGRES;
      String user = source.name();
      String account = postgres ? user : user + "@localhost";
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, secret int)",
          "CREATE USER " + account,
          "GRANT SELECT (id) ON t TO " + account);
      try {
        if (postgres) {
          source.execute("GRANT USAGE ON SCHEMA %s TO %1$s".formatted(user));
        }
        String url = source.url().replaceFirst("user=\\w+", "user=" + user);
        Path file = save(recommended(source).put("database.user", user));
        Object[] doctor = {
          "doctor", "--source", url, "--to", url, "--connector", file, "--format=json"
        };

        JsonNode before = new Cli(folder).run(doctor).json();
        assertThat(summaries(before, source)).contains("error grant " + user);
        // MariaDB opens every database whose name starts with test_ to all.
        if (server != Server.MARIADB) {
          assertThat(summaries(before, source))
              .contains("error grant t", "error destination " + user);
        }
        runFixes(source, before);
        assertThat(summaries(new Cli(folder).run(doctor).json(), source))
            .noneMatch(finding -> finding.startsWith("error"));
      } finally {
        source.execute((postgres ? "DROP OWNED BY " + user + "; " : "") + "DROP USER " + account);
      }
    }
  }

  @Test
  void theConnectorsFileIsReadInEachUsualFormAndNeverQuoted() throws IOException {
    try (TestDatabase source = Server.POSTGRES.newDatabase()) {
      source.execute("CREATE TABLE t (id int PRIMARY KEY)");
      ObjectNode config =
          recommended(source).put("skipped.operations", "d").put("table.include.list", "\\w+\\.t");
      Properties properties = new Properties();
      config.forEachEntry((name, value) -> properties.put(name, value.asString() + " "));
      StringWriter text = new StringWriter();
      properties.store(text, "saved by hand");
      List<Path> forms =
          List.of(
              Files.writeString(folder.resolve("a.properties"), text.toString()),
              Files.writeString(
                  folder.resolve("b.json"),
                  "{\"name\": \"b\", \"config\": " + config + ",}",
                  UTF_16),
              Files.writeString(
                  folder.resolve("c"),
                  "// all\r\n{\"c\": {\"info\": {\"config\": " + config + "}}}"),
              Files.writeString(folder.resolve("pasted"), "```json\r\n" + config + "\r\n```"),
              Files.writeString(
                  folder.resolve("d.yaml"),
                  "spec:\n  class: %s\n  config: %s"
                      .formatted(
                          config.get("connector.class"),
                          config.deepCopy().without("connector.class"))));
      String expected = doctor(source, save(config)).out();

      assertThat(expected).contains("skipped.operations").doesNotContain("table.include.list");
      assertThat(forms)
          .allSatisfy(form -> assertThat(doctor(source, form).out()).isEqualTo(expected));
      for (String bad :
          List.of(
              "{\"database.password\": hunter2}",
              "a=hunter2",
              "[%s, %1$s]".formatted(config),
              "connector.class=MySqlConnector")) {
        var run = doctor(source, Files.writeString(folder.resolve("bad"), bad));
        assertThat(run.status()).isEqualTo(ExitStatus.WRONG_USAGE);
        assertThat(run.err()).doesNotContain("hunter2");
      }
    }
  }

  @Test
  void aMiswrittenSettingIsNamedInsteadOfPassingAsHarmless() throws IOException {
    String head = "connector.class=PostgresConnector\ndatabase.password='hunter2' # é\n";
    Map<String, String> causes =
        Map.of(
            "decimal.handling.mode=\"double\"", "decimal.handling.mode is in quotes",
            "decimal.handling.mode=double # for charts", "mode is followed by a comment",
            "Decimal.Handling.Mode=double", "is not read as decimal.handling.mode",
            "\\u00a0decimal.handling.mode=double", "is not read as decimal.handling.mode",
            "heartbeat.interval.ms=0.0", "heartbeat.interval.ms has a decimal point",
            "table.include.list=public.bücher", "list has a letter that is not in UTF-8",
            "replica.identity.autoset.values=*:FULL", "takes regular expressions",
            "\0", "UTF-16 without a byte-order mark");
    Path file = folder.resolve("a.properties");
    try (TestDatabase source = Server.POSTGRES.newDatabase()) {
      source.execute("CREATE TABLE t (id int PRIMARY KEY)");
      assertThat(doctor(source, Files.writeString(file, head, ISO_8859_1)).out())
          .contains("Checked");
      for (var cause : causes.entrySet()) {
        var run = doctor(source, Files.writeString(file, head + cause.getKey(), ISO_8859_1));

        assertThat(run.status()).as(cause.getKey()).isEqualTo(ExitStatus.WRONG_USAGE);
        assertThat(run.err()).contains(cause.getValue()).doesNotContain("hunter2");
      }
    }
  }

  private static ObjectNode recommended(TestDatabase source) {
    boolean postgres = source.server() == Server.POSTGRES;
    Path file = Repository.file("infra/debezium/" + (postgres ? "postgres" : "mysql") + ".json");
    ObjectNode config = Json.MAPPER.readTree(file).get("config").asObject();
    return postgres
        ? config.put("database.dbname", source.values("SELECT current_database()").get(0))
        : config.put("database.include.list", source.name());
  }

  private static ObjectNode avro(TestDatabase source, String registry) {
    Path file = Repository.file("infra/debezium/avro-" + registry + ".json");
    return recommended(source).setAll(Json.MAPPER.readTree(file).asObject());
  }

  private Path save(ObjectNode connector) throws IOException {
    return Files.writeString(Files.createTempFile(folder, "", ".json"), connector.toString());
  }

  private Cli.Result doctor(TestDatabase source, Path connector, String... more) {
    List<Object> arguments =
        new ArrayList<>(
            List.of("doctor", "--source", source.url(), "--connector", connector, "--format=json"));
    arguments.addAll(List.of(more));
    return new Cli(folder).run(arguments.toArray());
  }

  private List<String> findings(TestDatabase source, ObjectNode connector, String... more)
      throws IOException {
    Cli.Result run = doctor(source, save(connector), more);
    assertThat(run.err()).isEmpty();
    boolean ok = !run.json().findValuesAsString("severity").contains("error");
    assertThat(run.status()).isEqualTo(ok ? ExitStatus.OK : ExitStatus.FAILED);
    return summaries(run.json(), source);
  }

  /** Without the server's own log settings, which the tests' servers differ in. */
  private static List<String> summaries(JsonNode diagnosis, TestDatabase source) {
    return diagnosis
        .get("findings")
        .valueStream()
        .filter(finding -> !finding.get("check").asString().equals("log"))
        .map(it -> Stream.of("severity", "check", "subject").map(field -> it.get(field).asString()))
        .map(parts -> String.join(" ", parts.toList()).replace(source.name() + ".", ""))
        .toList();
  }

  private void runFixes(TestDatabase source, ObjectNode connector) throws IOException {
    runFixes(source, doctor(source, save(connector)).json());
  }

  /** Runs the statements with which each error's fix starts, except those for the whole server. */
  private static void runFixes(TestDatabase source, JsonNode diagnosis) {
    diagnosis
        .get("findings")
        .valueStream()
        .filter(finding -> finding.get("severity").asString().equals("error"))
        .flatMap(finding -> Stream.of(finding.get("fix").asString().split("; ?")))
        .filter(statement -> statement.matches("(GRANT|ALTER (TABLE|PUBLICATION|ROLE)) .*"))
        .forEach(source::execute);
  }
}
