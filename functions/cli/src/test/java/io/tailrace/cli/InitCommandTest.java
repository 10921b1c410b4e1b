package io.tailrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import io.tailrace.rules.TableRule;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InitCommandTest {
  @TempDir Path folder;

  @OnEachServer
  void theRulesHoldEachTablesKeyAndColumnsInOrder(Server server) {
    try (TestDatabase source = server.newDatabase()) {
      source.execute(
          """
          CREATE TABLE lines_sold (line smallint, sale bigint, %s varchar(20), %s decimal(12,2),
            paid bit(1), seen %s, PRIMARY KEY (sale, line))"""
              .formatted(
                  source.quote("a: #b"),
                  source.quote("null"),
                  server == Server.POSTGRES ? "timestamptz(3)" : "timestamp(3) NULL"),
          "CREATE TABLE visits (day date)",
          "CREATE VIEW recent AS SELECT * FROM visits");

      var run = new Cli(folder).run("init", "--source", source.url(), source.name() + ".*");

      assertThat(run.status()).as(run.err()).isZero();
      Rules rules = Rules.parse(run.out().getBytes(UTF_8), "rules");
      TableRule lines = rules.forTable(SourceTable.of(source.name(), "lines_sold"));
      assertThat(rules.tables()).hasSize(2);
      assertThat(lines.key()).containsExactly("sale", "line");
      assertThat(lines.columns())
          .hasToString(
              "{line=smallint, sale=bigint, a: #b=varchar(20), null=decimal(12,2), paid=boolean,"
                  + " seen=timestamptz(3)}");
      assertThat(rules.forTable(SourceTable.of(source.name(), "visits")).key()).isEmpty();
      assertThat(run.err()).contains("visits has no primary key");
    }
  }

  @OnEachServer
  void theRulesHoldTheSourcesIndexesAsPlainOnes(Server server) {
    try (TestDatabase source = server.newDatabase()) {
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, email varchar(50) UNIQUE, a int, %s int)"
              .formatted(source.quote("b, c")),
          "CREATE INDEX both_columns ON t (a, %s)".formatted(source.quote("b, c")),
          "CREATE INDEX first_column ON t (a)",
          "CREATE INDEX second_column ON t (%s)".formatted(source.quote("b, c")),
          "CREATE INDEX the_key ON t (id)");
      if (server != Server.MARIADB) {
        source.execute("CREATE INDEX expression ON t ((a + 1), id)");
      }

      var all = new Cli(folder).run("init", "--source", source.url(), source.name() + ".t");
      var bare =
          new Cli(folder)
              .run("init", "--source", source.url(), "--indexes-only", source.name() + ".t");

      for (var run : List.of(all, bare)) {
        assertThat(Rules.parse(run.out().getBytes(UTF_8), "rules").tables().get(0).indexes())
            .containsExactlyInAnyOrder(List.of("email"), List.of("a", "b, c"), List.of("b, c"));
      }
      assertThat(bare.out()).doesNotContain("columns:", "key:");
    }
  }

  @Test
  void aWrongNameOrAnExistingFileIsRefused() throws IOException {
    Path rules = Files.writeString(folder.resolve("rules.yaml"), "# mine");
    try (TestDatabase source = Server.mysqlFamily().newDatabase()) {
      source.execute("CREATE TABLE items (id int PRIMARY KEY)");
      var unknown = new Cli(folder).run("init", "--source", source.url(), "items", "itmes");
      var existing = new Cli(folder).run("init", "--source", source.url(), "-o", rules.toString());
      assertThat(unknown.status()).isEqualTo(ExitStatus.WRONG_USAGE);
      assertThat(unknown.err()).contains("itmes");
      assertThat(existing.status()).isEqualTo(ExitStatus.WRONG_USAGE);
      assertThat(rules).hasContent("# mine");

      source.execute("CREATE TABLE others (id int PRIMARY KEY)");
      assertThat(new Cli(folder).run("init", "--source", source.url(), "items").out())
          .contains("items")
          .doesNotContain("others");
    }
  }
}
