package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.Rejection.Reason;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.math.BigDecimal;
import java.util.List;

/** Guarantee 3: a value arrives exactly, or its record is set aside. */
class ExactValuesTest {
  private static final String DATE = "int32:'name':'io.debezium.time.Date'";

  @OnEachServer
  void nullStaysNullBesideADefault(Server server) {
    Topic t = Topic.keyed("t", "v:string:'default':'x'");
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, null));
      assertThat(copy.rows("SELECT id, v FROM t")).containsExactly("1|null");
    }
  }

  @OnEachServer
  void largeNumbersKeepTheirDigits(Server server) {
    Topic t =
        new Topic(
            "shop.t",
            List.of("id"),
            "id:int64",
            "u:int64:'parameters':{'__debezium.source.column.type':'BIGINT UNSIGNED'}",
            "d:bytes:'name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'5','connect.decimal.precision':'25'}");
    byte[] decimal = new BigDecimal("12345678901234567890.12345").unscaledValue().toByteArray();
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(9007199254740992L, 0, null), t.insert(9007199254740993L, -1, decimal));
      assertThat(copy.rows("SELECT id, u, d FROM t"))
          .containsExactly(
              "9007199254740992|0|null",
              "9007199254740993|18446744073709551615|12345678901234567890.12345");
    }
  }

  @OnEachServer
  void datesIgnoreTheZoneAndTheOldCalendar(Server server) {
    Topic t = Topic.keyed("t", "d:" + DATE);
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, 19723), t.insert(2, -354285));
      assertThat(copy.rows("SELECT CAST(d AS CHAR(10)) FROM t"))
          .containsExactly("1000-01-01", "2024-01-01");
    }
  }

  @OnEachServer
  void timesBeyondADayKeepTheirLength(Server server) {
    Topic t = Topic.keyed("t", "v:int64:'name':'io.debezium.time.MicroTime'");
    try (Copy copy = new Copy(server)) {
      copy.applyEach(
          t.insert(1, 45_000_000_000L),
          t.insert(2, -3_600_000_000L),
          t.insert(3, 3_020_399_000_000L));
      assertThat(copy.rows("SELECT CAST(v AS CHAR(20)) FROM t"))
          .map(time -> time.strip().replace(".000000", ""))
          .containsExactly("-01:00:00", "12:30:00", "838:59:59");
    }
  }

  @OnEachServer
  void keysThatACollationWouldMergeStayApart(Server server) {
    Topic t = new Topic("shop.t", List.of("k"), "k:string", "n:int32");
    try (Copy copy = new Copy(server)) {
      copy.applyEach(
          t.insert("a", 1),
          t.insert("A", 2),
          t.insert("á", 3),
          t.insert("a ", 4),
          t.insert("B", 5),
          t.delete("b"));
      assertThat(copy.rows("SELECT k, n FROM t"))
          .containsExactly("A|2", "B|5", "a |4", "a|1", "á|3");
    }
  }

  @OnEachServer
  void textThatLooksLikeSqlStaysText(Server server) {
    String name = "x\"`'; DROP TABLE t; -- ?{";
    String text = "\\'); DELETE FROM t; -- ? {fn now()} \\N\t\r\n\"😀\\";
    Topic t = new Topic("shop." + name, List.of(name), name + ":string", "v:string");
    try (Copy copy = new Copy(server)) {
      var insert = t.insert(text, text);
      copy.applyEach(insert, t.insert(text + "2", text), insert, t.delete(text + "2"));
      String quoted = copy.database.quote(name);
      assertThat(copy.database.rows("SELECT " + quoted + ", v FROM " + quoted))
          .containsExactly(List.of(text, text));
      copy.apply(t.onPartition(1).at(1).truncate());
      assertThat(copy.rows("SELECT count(*) FROM " + quoted)).containsExactly("1");
    }
  }

  @OnEachServer
  void aNulCharacterIsStoredOrSetAside(Server server) {
    Topic t = Topic.keyed("t", "v:string");
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, "good"), t.insert(2, "a\0b"), t.insert(3, "good"));
      if (server == Server.POSTGRES) {
        assertThat(copy.rows("SELECT id FROM t")).containsExactly("1", "3");
        assertThat(copy.rejected())
            .extracting(r -> r.rejection().reason())
            .containsExactly(Reason.UNSTORABLE_VALUE);
        copy.withRules("{source: shop.t, unstorable: {v: nearest}}").replay();
      }
      assertThat(copy.rows("SELECT v FROM t WHERE id = 2"))
          .containsExactly(server == Server.POSTGRES ? "a\uFFFDb" : "a\0b");
    }
  }

  @OnEachServer
  void eachRuleForAnInfiniteDateLetsItsRecordReplay(Server server) {
    Topic t = Topic.keyed("t", "a:" + DATE, "b:" + DATE, "c:" + DATE);
    int infinity = -2147472692;
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, 0, 0, 0), t.insert(2, infinity, infinity, infinity));
      String query = "SELECT CAST(a AS CHAR(10)), b, c FROM t WHERE id = 2";
      if (server == Server.POSTGRES) {
        assertThat(copy.rows(query)).containsExactly("infinity  |infinity|infinity");
        return;
      }
      assertThat(copy.rejected().get(0).rejection().message())
          .contains("cdc.shop.t-0 offset 1", "columns: {a: text}", "unstorable: {a: nearest}");
      copy.withRules("{source: shop.t, columns: {c: text}, unstorable: {a: nearest, b: null}}")
          .replay();
      assertThat(copy.rows(query)).containsExactly("9999-12-31|null|infinity");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void nanosecondsAreNeverRounded(Server server) {
    Topic t = Topic.keyed("t", "v:int64:'name':'io.debezium.time.NanoTimestamp'");
    try (Copy copy = new Copy(server)) {
      copy.apply(t.insert(1, 1000), t.insert(2, 1001));
      assertThat(copy.rows("SELECT id FROM t")).containsExactly("1");
      copy.withRules("{source: shop.t, columns: {v: text}}").replay();
      assertThat(copy.rows("SELECT v FROM t WHERE id = 2"))
          .containsExactly("1970-01-01 00:00:00.000001001");
    }
  }

  @OnEachServer
  void numbersInsideJsonKeepTheirDigits(Server server) {
    Topic t = Topic.keyed("t", "v:string:'name':'io.debezium.data.Json'");
    try (Copy copy = new Copy(server)) {
      copy.applyEach(t.insert(1, "[1.5]"), t.insert(2, "[12345678901234567890.12345]"));
      assertThat(copy.rows("SELECT v FROM t"))
          .containsExactly("[1.5]", "[12345678901234567890.12345]");
    }
  }

  @OnEachServer
  void anAdoptedColumnIsWidenedAndNotRoundedInto(Server server) {
    Topic t = Topic.keyed("t", "price:double", "note:string", "n:string");
    try (Copy copy = new Copy(server).withRules("{source: shop.t, destination: t}")) {
      copy.database.execute(
          "CREATE TABLE t (id int PRIMARY KEY, price decimal(4,1), note varchar(2) NOT NULL DEFAULT 'd', n int)");
      copy.apply(
          t.insert(1, 1.25, "ab  ", "7"), t.insert(2, 1.0, null, "8"), t.insert(3, 1.0, "", "007"));
      copy.database.execute("INSERT INTO t (id) VALUES (9)");
      assertThat(copy.rows("SELECT id, price, note, n FROM t"))
          .containsExactly("1|1.25|ab  |7", "2|1.00|null|8", "9|null|d|null");
      assertThat(copy.rejected()).hasSize(1);
    }
  }
}
