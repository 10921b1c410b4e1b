package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Many new rows go through COPY or LOAD DATA, and must arrive as exactly as a few do. */
class BulkValuesTest {
  private static final String ADOPT = "{source: 'shop.*', destination: '{table}'}";
  private static final int MANY = 600;
  private static final List<String> TEXTS =
      List.of("\ufefffirst", "", " ", "NULL", "\\N", "\\", "a\tb\nc\r\n", "'\"", "é😀\\n", "\\.");

  @Test
  void postgresStoresWhatItWouldReadFromText() {
    Server server = Server.POSTGRES;
    sameAsItsOwnReading(server, "numeric", numbers(60));
    sameAsItsOwnReading(
        server, "numeric", List.of("NaN", "Infinity", "-Infinity", "0", "0.000", "12e5"));
    sameAsItsOwnReading(server, "smallint", List.of("-32768", "32767"));
    sameAsItsOwnReading(server, "real", List.of("-0", "1.1", "3.4028235e38", "NaN"));
    sameAsItsOwnReading(server, "double precision", List.of("0.1", "-Infinity", "2.5e-300"));
    sameAsItsOwnReading(server, "boolean", List.of("true", "false"));
    sameAsItsOwnReading(
        server, "date", List.of("1999-12-31", "0044-03-15 BC", "5874897-12-31", "-infinity"));
    sameAsItsOwnReading(server, "time", List.of("00:00:00.000001", "24:00:00"));
    List<String> moments =
        List.of(
            "1969-12-31 23:59:59.999999",
            "0001-01-01 00:00:00.5 BC",
            "294276-12-31 23:59:59.999999",
            "infinity",
            "-infinity");
    sameAsItsOwnReading(server, "timestamp", moments);
    sameAsItsOwnReading(server, "timestamptz", moments);
    sameAsItsOwnReading(server, "uuid", List.of("FFEEDDCC-0011-2233-4455-66778899aabb"));
    sameAsItsOwnReading(server, "interval", List.of("1 year 2 days 03:00:00"));
    for (String json : List.of("json", "jsonb")) {
      sameAsItsOwnReading(server, json, List.of("{\"b\": [1.10, \"é\\n\"]}", "null"));
    }
    for (String text : List.of("text", "varchar(9)", "char(9)")) {
      sameAsItsOwnReading(server, text, TEXTS);
    }
  }

  @Test
  void mysqlStoresWhatItWouldReadFromText() {
    Server server = Server.mysqlFamily();
    sameAsItsOwnReading(server, "decimal(65,30)", numbers(30));
    sameAsItsOwnReading(server, "bigint unsigned", List.of("0", "18446744073709551615"));
    sameAsItsOwnReading(server, "double", List.of("0.1", "-1.7976931348623157e308"));
    sameAsItsOwnReading(server, "datetime(6)", List.of("1000-01-01 00:00:00.000001"));
    sameAsItsOwnReading(server, "time(6)", List.of("-838:59:59", "00:00:00.5"));
    sameAsItsOwnReading(server, "json", List.of("{\"b\": [1, \"é\\n\\\\\"]}"));
    sameAsItsOwnReading(server, "text CHARACTER SET utf8mb4", TEXTS);
    sameAsItsOwnReading(server, "varchar(9) CHARACTER SET latin1", List.of("é\\\t", "a\0b"));
  }

  private static List<String> numbers(int mostDigits) {
    Random random = new Random(7);
    return Stream.generate(
            () -> {
              BigInteger digits = new BigInteger(random.nextInt(3 * mostDigits), random);
              int scale = random.nextInt(-3, mostDigits);
              return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), scale);
            })
        .limit(MANY)
        .map(BigDecimal::toPlainString)
        .toList();
  }

  private static void sameAsItsOwnReading(Server server, String type, List<String> samples) {
    Topic t = new Topic("shop.t", List.of("id"), "v:string", "id:int32");
    List<String> values = new ArrayList<>();
    IntStream.range(0, MANY).forEach(id -> values.add(samples.get(id % samples.size())));
    values.add(null);
    try (Copy copy = new Copy(server).withRules(ADOPT)) {
      for (String table : List.of("t", "expected")) {
        copy.database.execute("CREATE TABLE %s (v %s, id int PRIMARY KEY)".formatted(table, type));
      }
      copy.database.execute(
          IntStream.range(0, values.size())
              .mapToObj(id -> "(%s, %d)".formatted(literal(server, values.get(id)), id))
              .collect(Collectors.joining(",", "INSERT INTO expected VALUES ", "")));
      List<String> expected = copy.rows("SELECT id, v FROM expected");

      copy.apply(
          IntStream.range(0, values.size()).mapToObj(id -> t.insert(values.get(id), id)).toList());
      assertThat(copy.rows("SELECT id, v FROM t")).as("new " + type).isEqualTo(expected);

      copy.database.execute("UPDATE t SET v = NULL");
      copy.apply(
          IntStream.range(0, values.size()).mapToObj(id -> t.update(values.get(id), id)).toList());
      assertThat(copy.rows("SELECT id, v FROM t")).as("changed " + type).isEqualTo(expected);
    }
  }

  private static String literal(Server server, String text) {
    if (text == null) {
      return "NULL";
    }
    String escaped = server == Server.POSTGRES ? text : text.replace("\\", "\\\\");
    return "'" + escaped.replace("'", "''") + "'";
  }

  @OnEachServer
  void everyByteOfABinaryValueArrives(Server server) {
    Topic t = Topic.keyed("t", "v:bytes");
    try (Copy copy = new Copy(server)) {
      copy.apply(
          IntStream.range(0, MANY)
              .mapToObj(id -> t.insert(id, id == 0 ? new byte[0] : new byte[] {(byte) id, '\\'}))
              .toList());

      assertThat(copy.database.values("SELECT v FROM t ORDER BY id"))
          .isEqualTo(
              IntStream.range(0, MANY)
                  .mapToObj(id -> id == 0 ? "" : "%02x5c".formatted(id % 256))
                  .toList());
    }
  }

  @Test
  void numbersAreNotMisreadByAColumnThatHasJustChangedItsType() {
    Topic t = Topic.keyed("t", "v:int64");
    for (String type : List.of("double precision", "numeric")) {
      try (Copy copy = new Copy(Server.POSTGRES)) {
        copy.apply(t.insert(MANY, 7));
        copy.database.execute("ALTER TABLE t ALTER v TYPE " + type);

        copy.apply(IntStream.range(0, MANY).mapToObj(id -> t.insert(id, 7)).toList());

        assertThat(copy.rows("SELECT count(*) FROM t WHERE v = 7"))
            .containsExactly(String.valueOf(MANY + 1));
      }
    }
  }

  @Test
  void aDomainIsCopiedAsItsBaseType() {
    Topic t = Topic.keyed("t", "v:int32");
    try (Copy copy = new Copy(Server.POSTGRES).withRules(ADOPT)) {
      copy.database.execute(
          "CREATE DOMAIN positive AS smallint CHECK (VALUE > 0)",
          "CREATE TABLE t (id int PRIMARY KEY, v positive)");

      copy.apply(IntStream.range(0, MANY).mapToObj(id -> t.insert(id, id)).toList());

      assertThat(copy.rows("SELECT count(*) FROM t WHERE v = id"))
          .containsExactly(String.valueOf(MANY - 1));
      assertThat(copy.rejected()).hasSize(1);
    }
  }

  @Test
  void aDateBeyondPostgresIsSetAsideAndNotWrappedAround() {
    Topic t = Topic.keyed("t", "d:string", "m:string");
    try (Copy copy = new Copy(Server.POSTGRES).withRules(ADOPT)) {
      copy.database.execute("CREATE TABLE t (id int PRIMARY KEY, d date, m timestamp)");

      copy.apply(t.insert(1, "11761191-01-21", null), t.insert(2, null, "586554-01-19 00:00:00"));

      assertThat(copy.rows("SELECT id FROM t")).isEmpty();
      assertThat(copy.rejected()).hasSize(2);
    }
  }

  @Test
  void mysqlsYearZeroAndSingleBitsStayNumbers() {
    Topic t = Topic.keyed("t", "y:int32", "b:boolean");
    try (Copy copy = new Copy(Server.mysqlFamily()).withRules(ADOPT)) {
      copy.database.execute("CREATE TABLE t (id int PRIMARY KEY, y year, b bit(1))");

      copy.apply(IntStream.range(0, MANY).mapToObj(id -> t.insert(id, 0, true)).toList());

      assertThat(copy.rows("SELECT y + 0, b + 0, count(*) FROM t GROUP BY 1, 2"))
          .containsExactly("0|1|" + MANY);
    }
  }

  @OnEachServer
  void aRowThatTheLoaderWouldSkipOrMangleIsSetAside(Server server) {
    Topic t = Topic.keyed("t", "v:string");
    String type = server == Server.POSTGRES ? "text" : "text CHARACTER SET latin1";
    for (String bad : List.of("bad", server == Server.POSTGRES ? "bad" : "😀")) {
      try (Copy copy = new Copy(server).withRules(ADOPT)) {
        copy.database.execute(
            "CREATE TABLE t (id int PRIMARY KEY, v %s, CHECK (v <> 'bad'))".formatted(type));

        copy.apply(
            IntStream.range(0, MANY).mapToObj(id -> t.insert(id, id == 77 ? bad : "ok")).toList());

        assertThat(copy.rows("SELECT v, count(*) FROM t GROUP BY v"))
            .containsExactly("ok|" + (MANY - 1));
        assertThat(copy.rejected()).hasSize(1);
      }
    }
  }

  @Test
  void mysqlLoadsWhereItMayAndIsNeverGivenAFile(@TempDir Path folder)
      throws IOException, SQLException {
    Topic t = Topic.keyed("t");
    Path file = Files.writeString(folder.resolve("private"), "-1\n");
    List<KafkaRecord> batch = IntStream.range(0, MANY).mapToObj(t::insert).toList();
    try (Copy copy = new Copy(Server.mysqlFamily())) {
      CountingConnector connector = new CountingConnector(copy.database.url());
      try (Engine engine = copy.secondEngine(connector)) {
        Copy.apply(engine, Deadline.NONE, batch);

        try (Statement statement = connector.latest().createStatement()) {
          var loads = statement.executeQuery("SHOW SESSION STATUS LIKE 'Com_load'");
          assertThat(loads.next()).isTrue();
          assertThat(copy.rows("SELECT @@local_infile + 0")).containsExactly(loads.getString(2));
          assertThatThrownBy(
                  () ->
                      statement.execute("LOAD DATA LOCAL INFILE '" + file + "' INTO TABLE t (id)"))
              .isInstanceOf(SQLException.class);
        }
      }
      assertThat(copy.rows("SELECT min(id), count(*) FROM t")).containsExactly("0|" + MANY);
    }
  }
}
