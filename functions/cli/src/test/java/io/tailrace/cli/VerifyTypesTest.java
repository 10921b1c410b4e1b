package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.testing.Recording;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading a source must give the values that its real change streams delivered. */
class VerifyTypesTest {
  /** What the recorded streams themselves got wrong: rounded floats, and null for NaN. */
  private static final Map<String, Set<String>> LOST =
      Map.of(
          "mysql-types", Set.of("c_float_digits"),
          "postgres-types", Set.of("c_numeric"),
          "wal2json-v2", Set.of("c_real", "c_double", "c_numeric"));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"mysql-types", "postgres-types", "wal2json-v2"})
  void findsOnlyWhatTheStreamLostAndRepairsItWithoutChangingAType(String name) throws IOException {
    Server server = name.startsWith("mysql") ? Server.mysqlFamily() : Server.POSTGRES;
    Set<String> lost = new HashSet<>(LOST.get(name));
    if (server == Server.MARIADB) {
      // The stream is MySQL's, which reads the text of a point in SRID 4326 latitude first.
      lost.add("c_point");
    }
    try (Copying pair = new Copying(folder, server)) {
      // MySQL has no NaN or infinity, and PostgreSQL no NUL.
      pair.rule(
          "{source: non_finite, unstorable: {'*': null}, columns: {c_numeric: text}},"
              + " {source: '*', unstorable: {'*': nearest}}");
      RecordedSource recorded = new RecordedSource(new Recording(name), pair.source);
      recorded.statements().forEach(pair.source::execute);
      pair.succeed("apply", recorded.stream(folder));
      assertThat(pair.differences())
          .isNotEmpty()
          .allSatisfy(row -> assertThat(row.split(" ", 3)[2].split(",")).isSubsetOf(lost));

      String changes = "SELECT count(*) FROM tailrace_schema_changes";
      List<String> before = pair.copy.values(changes);
      pair.source.execute(
          "UPDATE numbers SET rev = 2", "UPDATE times SET rev = 2", "UPDATE strings SET rev = 2");
      pair.repair();
      assertThat(pair.copy.values(changes)).isEqualTo(before);
    }
  }

  @Test
  void readsTheTextOfADmsFileAsTheSourcesTypes() throws IOException {
    try (Copying pair =
        new Copying(
            folder,
            Server.POSTGRES,
            "CREATE TABLE t (id int PRIMARY KEY, ok bool, at timestamptz, n numeric, b bytea, a int[], p point)",
            "INSERT INTO t SELECT g, true, '2024-01-01 01:00+01', 1.5, '\\x0aff', '{1,2}', '(1,2.5)' FROM generate_series(1, 2) g")) {
      Path table = Files.createDirectories(folder.resolve(pair.source.name()).resolve("t"));
      String row = "I,%d,true,2024-01-01 00:00:00.000000+00:00,%s,0AFF,\"{1,2}\",\"(1,2.5)\"\n";
      Files.writeString(
          table.resolve("LOAD00000001.csv"),
          "Op,id,ok,at,n,b,a,p\n" + row.formatted(1, "1.500") + row.formatted(2, "1.501"));
      pair.rule("{source: t, key: [id]}").succeed("apply", table);
      assertThat(pair.differences()).containsExactly("different id:2 n");
      pair.repair();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anArrayInJsonGetsTheTypeOfTheSourcesItems(boolean streamed) throws IOException {
    try (Copying pair =
        new Copying(
            folder,
            Server.POSTGRES,
            "CREATE TABLE t (id int PRIMARY KEY, a text[])",
            "INSERT INTO t VALUES (1, '{1,2}')")) {
      pair.succeed("apply", logged(pair, 1, "integer[]", "{1,2}"));
      if (streamed) {
        pair.source.execute("INSERT INTO t VALUES (2, '{x}')");
        pair.succeed("apply", logged(pair, 2, "text[]", "{x}"));
        assertThat(pair.succeed("status", "--format=json").out()).contains("needs_repair");
      }

      assertThat(pair.differences()).isNotEmpty();
      pair.repair();

      assertThat(pair.copy.values("SELECT replace(a, ' ', '') FROM t WHERE id = 1"))
          .containsExactly("[\"1\",\"2\"]");
    }
  }

  /** A file with wal2json's insert of one row. */
  private Path logged(Copying pair, int id, String type, String value) throws IOException {
    return Files.writeString(
        folder.resolve(id + ".jsonl"),
        """
        {"action":"I","lsn":"0/%d","schema":"%s","table":"t","pk":[{"name":"id","type":"integer"}],
         "columns":[{"name":"id","type":"integer","value":%1$d},{"name":"a","type":"%s","value":"%s"}]}
        """
            .formatted(id, pair.source.name(), type, value));
  }
}
