package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Report;
import io.tailrace.model.Digest;
import io.tailrace.model.Gap;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.rules.Rules;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Guarantees 5 and 6: schemas only grow, and only where Tailrace should write. */
class SchemaGrowthTest {
  private final Topic t = Topic.keyed("t", "price:int32");

  @OnEachServer
  void aDefaultInARowsSchemaFillsNoOldRowAndTheTableIsMarked(Server server) {
    KafkaRecord late = t.insert(3, 30);
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, 10));
      t.columns(
          "id:int32",
          "price:int32",
          "region:string:'default':'U\\u0027é\\\\'",
          "seen:int64:'name':'io.debezium.time.Timestamp','default':0");
      copy.applyEach(t.insert(2, 20, "V", null), late);
      assertThat(copy.rows("SELECT id, region, seen FROM t"))
          .containsExactly("1|null|null", "2|V|null", "3|null|null");
      assertThat(copy.gaps("t")).containsExactly(Gap.Kind.SCHEMA_CHANGE);
    }
  }

  @Test
  void postgresKeepsTheShortValuesOfAWideRowInThatRow() {
    Topic wide =
        Topic.keyed(
            "wide",
            IntStream.range(0, 150).mapToObj(i -> "c" + i + ":string").toArray(String[]::new));
    Object[] row = new Object[151];
    Arrays.setAll(row, i -> i == 0 ? (Object) 1 : new UUID(i, -i).toString());
    try (Copy copy = new Copy(Server.POSTGRES)) {
      copy.apply(wide.insert(row));

      assertThat(copy.rows("SELECT c149 FROM wide")).containsExactly(row[150].toString());
      assertThat(
              copy.rows(
                  "SELECT pg_relation_size(reltoastrelid) FROM pg_class WHERE oid = 'wide'::regclass"))
          .containsExactly("0");
    }
  }

  @OnEachServer
  void aRenamedColumnMarksTheTableAndNothingIsDropped(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, 10));
      copy.apply(t.columns("id:int32", "unit_price:int32").insert(2, 20));
      assertThat(copy.gaps("t")).containsExactly(Gap.Kind.SCHEMA_CHANGE);
      assertThat(copy.rows("SELECT id, price, unit_price FROM t"))
          .containsExactly("1|10|null", "2|null|20");
    }
  }

  @OnEachServer
  void aDeclaredRenameKeepsOneColumn(Server server) {
    try (Copy copy = new Copy(server).withRules("{source: shop.t, rename: {price: unit_price}}")) {
      copy.applyEach(t.insert(1, 10), t.columns("id:int32", "unit_price:int32").insert(2, 20));
      assertThat(copy.database.columns("t")).containsExactly("id", "unit_price");
      assertThat(copy.rows("SELECT id, unit_price FROM t")).containsExactly("1|10", "2|20");
    }
  }

  @OnEachServer
  void storedValuesSurviveEachWideningAndAnOlderSchemaNarrowsNothing(Server server) {
    String bits = "bytes:'name':'io.debezium.data.Bits','parameters':{'length':'3'}";
    t.columns("id:int32", "a:boolean", "b:boolean", "c:float", "d:" + bits, "e:int32", "f:string");
    Object[] old = {1, true, true, 1.1f, new byte[] {3}, 7, "A"};
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(old));
      old[0] = 3;
      KafkaRecord late = t.insert(old);
      t.columns("id:string", "a:string", "b:int64", "c:double", "d:string", "e:double", "f:bytes");
      copy.applyEach(t.insert("two", "a", 2, 0.30000000000000004, "d", 0.5, new byte[] {-1}), late);
      assertThat(copy.rows("SELECT id, a, b, c, d, e, f FROM t"))
          .map(row -> row.replace("7.0", "7"))
          .containsExactly(
              "1|true|1|1.1|011|7|41",
              "3|true|1|1.1|011|7|41",
              "two|a|2|0.30000000000000004|d|0.5|ff");
    }
  }

  @OnEachServer
  void functionsThatRaceToChangeATableAllSucceed(Server server) {
    try (Copy copy = new Copy(server);
        Engine other = copy.secondEngine()) {
      race(copy, t.insert(1, 10), other, t.onPartition(1).insert(2, 20));
      t.columns("id:int32", "price:int32", "note:string");
      race(copy, t.insert(3, 30, "c"), other, t.onPartition(0).insert(4, 40, "d"));
      copy.database.execute(
          "ALTER TABLE t ADD COLUMN extra bigint", "ALTER TABLE t DROP COLUMN price");
      copy.apply(t.insert(5, 50, "e"));
      copy.apply(
          t.columns("id:int32", "price:int32", "note:string", "extra:int32").insert(6, 60, "f", 6));
      assertThat(copy.rows("SELECT id, price, note, extra FROM t"))
          .containsExactly(
              "1|null|null|null",
              "2|null|null|null",
              "3|null|c|null",
              "4|null|d|null",
              "5|50|e|null",
              "6|60|f|6");
    }
  }

  @OnEachServer
  void aFunctionThatKnowsOnlyTheFormerTypesWritesExactValues(Server server) {
    String nanos = "at:int64:'name':'io.debezium.time.NanoTimestamp'";
    t.columns("id:int32", "a:double", "b:boolean", nanos);
    try (Copy copy = new Copy(server);
        Engine other = copy.secondEngine()) {
      copy.apply(t.insert(1, 0.5, true));
      KafkaRecord late = t.insert(2, 0.30000000000000004, true);
      // It is set aside for its nanosecond, so the other function widens and writes no row.
      t.columns("id:int32", "a:int64", "b:string", nanos).onPartition(1);
      Copy.apply(other, Deadline.NONE, List.of(t.insert(3, (1L << 53) + 1, "x", 1)));
      copy.apply(late);
      assertThat(copy.rows("SELECT a, b FROM t"))
          .containsExactly("0.30000000000000004|true", "0.5|true");
    }
  }

  @OnEachServer
  void aFloatThatGainsDigitsAsItWidensMarksTheTable(Server server) {
    t.columns("id:int32", "v:double");
    try (Copy copy = new Copy(server).withRules("{source: t, destination: t}")) {
      copy.database.execute("CREATE TABLE t (id int PRIMARY KEY, v float4)");
      copy.applyEach(t.insert(1, 1.1), t.insert(2, 0.30000000000000004));
      boolean exact = copy.rows("SELECT v FROM t WHERE id = 1").contains("1.1");
      assertThat(copy.gaps("t")).hasSize(exact ? 0 : 1);
    }
  }

  @OnEachServer
  void aDecimalKeyThatLosesItsZerosAsItBecomesTextMarksTheTable(Server server) {
    Topic numbered =
        new Topic(
            "shop.t",
            List.of("id"),
            "id:struct:'name':'io.debezium.data.VariableScaleDecimal','fields':"
                + "[{'type':'int32','field':'scale'},{'type':'bytes','field':'value'}]");
    try (Copy copy = new Copy(server)) {
      for (BigInteger id : List.of(BigInteger.TEN, BigInteger.TEN.pow(38))) {
        copy.apply(numbered.insert(Map.of("scale", 1, "value", id.toByteArray())));
      }
      boolean exact = copy.rows("SELECT id FROM t").contains("1.0");
      assertThat(copy.gaps("t")).hasSize(exact ? 0 : 1);
    }
  }

  @OnEachServer
  void columnsThatBecomeTextAreSpelledAsArrivingValuesAre(Server server) {
    String number =
        "n:struct:'name':'io.debezium.data.VariableScaleDecimal','fields':"
            + "[{'type':'int32','field':'scale'},{'type':'bytes','field':'value'}]";
    t.columns(
        "id:int32",
        number,
        "i:string:'name':'io.debezium.time.ZonedTimestamp'",
        "d:int64:'name':'io.debezium.time.MicroTimestamp'",
        "c:int64:'name':'io.debezium.time.MicroTime'");
    Map<String, Object> hundred = Map.of("scale", 0, "value", new byte[] {100});
    Map<String, Object> half = Map.of("scale", 1, "value", new byte[] {5});
    try (Copy copy = new Copy(server)) {
      copy.apply(
          t.insert(1, hundred, "2026-01-01T10:00:00Z", 0, 0),
          t.insert(2, half, "2026-01-01T10:00:00.25Z", 500_000, 500_000),
          t.insert(3));
      t.columns("id:int32", "n:string", "i:string", "d:string", "c:string");
      copy.apply(t.insert(4, "n", "i", "d", "c"));
      assertThat(copy.rows("SELECT id, n, i, d, c FROM t"))
          .containsExactly(
              "1|100|2026-01-01 10:00:00+00|1970-01-01 00:00:00|00:00:00",
              "2|0.5|2026-01-01 10:00:00.25+00|1970-01-01 00:00:00.5|00:00:00.5",
              "3|null|null|null|null",
              "4|n|i|d|c");
    }
  }

  @OnEachServer
  void columnsThatBecomeTextStayInTheKeyAndInIndexes(Server server) {
    Topic flags =
        new Topic("shop.t", List.of("id", "k"), "id:int32", "k:boolean", "a:boolean", "b:boolean");
    try (Copy copy = new Copy(server)) {
      copy.apply(flags.insert(1, true, true, true), flags.insert(2, true, false, true));
      copy.database.execute("CREATE UNIQUE INDEX mine ON t (a DESC, b)");
      KafkaRecord late = flags.update(2, true, false, false);
      flags.columns("id:int32", "k:string", "a:string", "b:string");
      copy.applyEach(flags.insert(1, "k", "true", "b"), late, flags.insert(3, "k", "true", "b"));
      assertThat(copy.rows("SELECT id, k, a, b FROM t"))
          .containsExactly("1|k|true|b", "1|true|true|true", "2|true|false|false");
      assertThat(copy.rejected()).as("the row that the index refuses").hasSize(1);
    }
  }

  @OnEachServer
  void aColumnThatBecomesTextKeepsItsCheck(Server server) {
    Topic flags = Topic.keyed("t", "a:boolean");
    try (Copy copy = new Copy(server)) {
      copy.apply(flags.insert(1, true));
      copy.database.execute(
          "ALTER TABLE t ADD CONSTRAINT mine CHECK (char_length(concat(a, '')) < 6)");
      flags.columns("id:int32", "a:string");
      copy.applyEach(flags.insert(2, "maybe"), flags.insert(3, "too long"));
      assertThat(copy.rows("SELECT id, a FROM t")).containsExactly("1|true", "2|maybe");
      assertThat(copy.rejected()).hasSize(1);
    }
  }

  @OnEachServer
  void aCheckThatTextBreaksHoldsUpOnlyTheTextsRecord(Server server) {
    Topic flags = Topic.keyed("t", "a:boolean");
    try (Copy copy = new Copy(server)) {
      copy.apply(flags.insert(1, true));
      copy.database.execute("ALTER TABLE t ADD CONSTRAINT mine CHECK (a = true)");
      KafkaRecord late = flags.insert(2, true);
      copy.applyEach(flags.columns("id:int32", "a:string").insert(3, "maybe"), late);
      assertThat(copy.rows("SELECT id FROM t WHERE a = true")).containsExactly("1", "2");
      assertThat(copy.rejected()).hasSize(1);

      copy.database.execute("ALTER TABLE t DROP CONSTRAINT mine");
      copy.withRules().replay();
      assertThat(copy.rows("SELECT id, a FROM t")).containsExactly("1|true", "2|true", "3|maybe");
    }
  }

  @OnEachServer
  void aColumnThatYouAddedKeepsItsCheckToo(Server server) {
    Topic flags = Topic.keyed("t");
    try (Copy copy = new Copy(server)) {
      copy.apply(flags.insert(1));
      copy.database.execute("ALTER TABLE t ADD a boolean CHECK (char_length(concat(a, '')) < 6)");
      copy.withRules().apply(flags.columns("id:int32", "a:boolean").insert(2, true));
      flags.columns("id:int32", "a:string");
      copy.applyEach(flags.insert(3, "too long"));
      assertThat(copy.rows("SELECT id FROM t")).containsExactly("1", "2");
    }
  }

  @Test
  void mySqlKeepsWhatYouGaveAColumnWhenItWidens() {
    Topic t = Topic.keyed("t", "n:int32");
    String moment = "at:int64:'name':'io.debezium.time.MicroTimestamp'";
    String day = "day:int32:'name':'io.debezium.time.Date'";
    try (Copy copy = new Copy(Server.mysqlFamily())) {
      copy.apply(t.insert(1, 1));
      copy.database.execute(
          "ALTER TABLE t MODIFY n int NOT NULL DEFAULT 3 COMMENT 'it''s a \\\\ count',"
              + " ADD a boolean NOT NULL DEFAULT true COMMENT 'DEFAULT 0',"
              + " ADD at datetime(6) NOT NULL DEFAULT current_timestamp(6) ON UPDATE current_timestamp(6) INVISIBLE,"
              + " ADD day date NOT NULL DEFAULT '2020-02-03'",
          "UPDATE t SET a = 2");
      copy.withRules()
          .apply(
              t.columns("id:int32", "n:int32", "a:boolean", moment, day)
                  .insert(2, 2, false, 0L, 0));
      copy.apply(
          t.columns("id:int32", "n:int64", "a:string", "at:string", "day:string")
              .insert(3, 7L, "maybe", "soon", "then"));
      copy.database.execute("INSERT INTO t (id) VALUES (4)");
      copy.apply(t.columns("id:int32", "n:string", "a:string", "at:string").insert(5, "x", "", ""));
      copy.database.execute("INSERT INTO t (id) VALUES (6)");

      assertThat(copy.rows("SELECT id, n, a FROM t"))
          .containsExactly("1|1|2", "2|2|false", "3|7|maybe", "4|3|true", "5|x|", "6|3|true");
      assertThat(copy.rows("SELECT day, at FROM t WHERE id = 4").get(0))
          .matches("2020-02-03\\|20\\d\\d-.*");
      assertThat(copy.rows("SHOW COLUMNS FROM t WHERE extra LIKE '%INVISIBLE%'"))
          .singleElement()
          .asString()
          .startsWith("at|");
      assertThat(
              copy.rows(
                  "SELECT column_name, is_nullable, column_comment FROM information_schema.columns"
                      + " WHERE table_schema = database() AND table_name = 't' AND column_comment <> ''"))
          .containsExactlyInAnyOrder("n|NO|it's a \\ count", "a|NO|DEFAULT 0");
    }
  }

  @Test
  void mySqlKeepsADefaultOfAnyTextWhenItsColumnWidens() {
    Topic t = Topic.keyed("t", "v:int32");
    String text = "it's é \\ \n ✓ COMMENT 'x'";
    try (Copy copy = new Copy(Server.mysqlFamily())) {
      copy.withRules("{source: t, columns: {v: varchar(30)}}").apply(t.insert(1, 1));
      copy.database.execute(
          "ALTER TABLE t ALTER v SET DEFAULT '%s'"
              .formatted(text.replace("\\", "\\\\").replace("'", "''")));
      copy.withRules().apply(t.columns("id:int32", "v:string").insert(2, "x".repeat(70_000)));
      // The server reads its stored defaults again at each change to the table.
      copy.apply(t.columns("id:int32", "v:string", "n:int32").insert(6, "", 1));
      copy.apply(t.columns("id:int32", "v:string", "n:string").insert(7, "", "x"));
      copy.database.execute("INSERT INTO t (id) VALUES (3)");
      copy.apply(t.columns("id:int32", "v:bytes").insert(4, "/w=="));
      copy.database.execute("INSERT INTO t (id) VALUES (5)");

      assertThat(copy.database.values("SELECT CONVERT(v USING utf8mb4) FROM t WHERE id IN (3, 5)"))
          .containsExactly(text, text);
    }
  }

  @OnEachServer
  void aColumnThatGotAStandInNameJustBeforeACrashIsFoundAgain(Server server) {
    String standIn = server == Server.POSTGRES ? "V" : "V_" + new Digest().add("V").hex(4);
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, 10));
      String name = copy.database.quote(standIn);
      copy.database.execute("ALTER TABLE t ADD COLUMN v int, ADD COLUMN " + name + " int");
      t.columns("id:int32", "price:int32", "v:int32", "V:int32");
      copy.withRules().apply(t.insert(2, 20, 3, 4));
      assertThat(copy.rows("SELECT v, " + name + " FROM t WHERE id = 2")).containsExactly("3|4");
    }
  }

  private static void race(Copy copy, KafkaRecord one, Engine other, KafkaRecord two) {
    var second = CompletableFuture.runAsync(() -> Copy.apply(other, Deadline.NONE, List.of(two)));
    copy.apply(one);
    second.join();
  }

  @OnEachServer
  void aDroppedTableCanBeRebuiltFromTheSameRecords(Server server) {
    List<KafkaRecord> records = List.of(t.insert(1, 10), t.insert(2, 20), t.delete(1));
    try (Copy copy = new Copy(server)) {
      copy.apply(records);
      copy.database.execute("DROP TABLE t");
      copy.apply(records);
      assertThat(copy.rows("SELECT id, price FROM t")).containsExactly("2|20");
    }
  }

  @OnEachServer
  void wideRowsAndLongKeysMeetNoSilentLimit(Server server) {
    List<String> columns = new ArrayList<>(List.of("k:string"));
    for (int i = 0; i < 100; i++) {
      columns.add(
          "c%d:string:'parameters':{'__debezium.source.column.type':'VARCHAR','__debezium.source.column.length':'%d'}"
              .formatted(i, i < 40 ? 16383 : 60));
    }
    Topic wide = new Topic("shop.t", List.of("k"), columns.toArray(String[]::new));
    Object[] full = IntStream.rangeClosed(0, 100).mapToObj(i -> "😀".repeat(60)).toArray();
    String stem = "k".repeat(3072);
    try (Copy copy = new Copy(server)) {
      copy.apply(wide.insert(full), wide.insert(stem + "1"), wide.insert(stem + "2"));
      boolean stores = server == Server.POSTGRES;
      assertThat(copy.rows("SELECT count(*) FROM t")).containsExactly(stores ? "3" : "1");
      assertThat(copy.rejected())
          .hasSize(stores ? 0 : 2)
          .allMatch(r -> r.rejection().message().contains("too large"));
    }
  }

  @OnEachServer
  void aTableOfManyTextColumnsIsCreated(Server server) {
    Topic wide =
        Topic.keyed(
            "t", IntStream.range(0, 300).mapToObj(i -> "c" + i + ":string").toArray(String[]::new));
    try (Copy copy = new Copy(server)) {
      copy.apply(
          wide.insert(
              IntStream.rangeClosed(0, 300)
                  .mapToObj(i -> i == 0 ? (Object) 1 : "v" + i)
                  .toArray()));
      assertThat(copy.rows("SELECT c0, c299 FROM t")).containsExactly("v1|v300");
    }
  }

  @OnEachServer
  void awkwardNamesGetStableDistinctColumns(Server server) {
    String stem = "c".repeat(64);
    t.columns(
        "id:int32",
        stem + "1:int32",
        stem + "2:int32",
        "a:int32",
        "A:int32",
        "xmin:int32",
        "b :int32",
        "_tailrace_position:int32");
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, 1, 2, 3, 4, 5, 6, 7));
      copy.withRules().apply(t.insert(2, 1, 2, 3, 4, 5, 6, 7));
      List<String> names = copy.database.columns("t").stream().map(copy.database::quote).toList();
      assertThat(copy.rows("SELECT " + String.join(", ", names) + " FROM t"))
          .containsExactly("1|1|2|3|4|5|6|7", "2|1|2|3|4|5|6|7");
    }
  }

  @OnEachServer
  void someoneElsesTableIsLeftAlone(Server server) {
    try (Copy copy = new Copy(server).withRules("{source: shop.t, key: [id]}")) {
      copy.database.execute(
          "CREATE TABLE t (id int PRIMARY KEY, price int)", "INSERT INTO t VALUES (1, 1)");
      copy.apply(t.insert(1, 10));
      assertThat(copy.rows("SELECT * FROM t")).containsExactly("1|1");
      assertThat(copy.rows("SELECT id, price FROM shop_t")).containsExactly("1|10");
      copy.database.execute(
          "DROP TABLE shop_t", "CREATE TABLE shop_t (id int PRIMARY KEY, price int)");
      copy.apply(t.insert(2, 20));
      assertThat(copy.rows("SELECT * FROM shop_t")).isEmpty();
      assertThat(copy.rejected())
          .extracting(r -> r.rejection().reason())
          .containsExactly(Reason.NEEDS_RULE);
    }
  }

  @OnEachServer
  void twoSourcesOfOneNameGetATableEach(Server server) {
    Topic crm = new Topic("crm.t", List.of("id"), "id:int32", "price:int32");
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, 10), crm.insert(1, 11));
      copy.withRules().apply(crm.insert(2, 21), t.insert(2, 20), t.onServer("other").insert(1, 12));
      assertThat(copy.rows("SELECT price FROM t")).containsExactly("10", "20");
      assertThat(copy.rows("SELECT price FROM crm_t")).containsExactly("11", "21");
      assertThat(copy.rows("SELECT price FROM shop_t")).containsExactly("12");
    }
  }

  @OnEachServer
  void aDryRunAlsoShowsHowAColumnOfAPlannedTableBecomesText(Server server) {
    Topic flags = Topic.keyed("t", "a:boolean");
    byte[] first = KafkaRecord.event(List.of(flags.insert(1, true)));
    byte[] second =
        KafkaRecord.event(List.of(flags.columns("id:int32", "a:string").insert(2, "x")));
    try (Copy copy = new Copy(server)) {
      copy.engine().dryRun(sink -> new KafkaEvents(Rules.NONE).decode(first, sink));
      Report report =
          copy.engine().dryRun(sink -> new KafkaEvents(Rules.NONE).decode(second, sink));
      assertThat(report.schemaChanges()).anyMatch(sql -> sql.contains("text"));
    }
  }

  @OnEachServer
  void aDryRunShowsTheDdlAndWritesNothing(Server server) {
    try (Copy copy = new Copy(server)) {
      List<String> statements = new ArrayList<>();
      for (KafkaRecord record :
          List.of(t.insert(1, 10), t.columns("id:int32", "price:int64").insert(2, 20))) {
        byte[] event = KafkaRecord.event(List.of(record));
        statements.addAll(
            copy.engine()
                .dryRun(sink -> new KafkaEvents(Rules.NONE).decode(event, sink))
                .schemaChanges());
      }
      assertThat(statements).map(sql -> sql.substring(0, 6)).containsExactly("CREATE", "ALTER ");
      assertThat(copy.database.tables()).isEmpty();
      assertThat(copy.engine().status()).isEmpty();
    }
  }
}
