package io.tailrace.decode;

import static io.tailrace.testing.Records.json;
import static io.tailrace.testing.Records.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.Position;
import io.tailrace.model.Position.Log;
import io.tailrace.model.SourceTable;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.Recording;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DebeziumTest {
  private static final String POSTGRES = "'connector':'postgresql'";

  private static String envelope(String op, String before, String after, String source) {
    return "{'op':'%s','before':%s,'after':%s,'ts_ms':9,'source':{'table':'t',%s}}"
        .formatted(op, before, after, source);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          u | 'connector':'mysql','server_id':2,'file':'bin.1000000','pos':4,'row':3 | 2 1000000 4 3 RECOUNTED
          t | 'connector':'mariadb','file':'bin.000002','pos':4,'row':3 | 0 2 4 0 RECOUNTED
          c | 'connector':'mysql','snapshot':'true','file':'bin.000002','pos':4 | 0 2 4 0 SNAPSHOT
          r | 'connector':'mysql','snapshot':'incremental','file':'','pos':0 | none
          u | 'connector':'postgresql','sequence':'[\\'7\\',\\'5\\']','lsn':5 | 0 7 5 0 SHARED
          u | 'connector':'postgresql','sequence':'[null,\\'5\\']','lsn':5 | 0 0 5 0 LOOSE
          u | 'connector':'postgresql','lsn':5 | 0 0 5 0 LOOSE
          r | 'connector':'postgresql','snapshot':'first','lsn':5 | 0 5 0 0 SNAPSHOT_START
          r | 'connector':'postgresql','snapshot':'incremental','lsn':null | none
          u | 'connector':'postgresql','lsn':99999999999999999999 | none
          u | 'connector':'sqlserver','commit_lsn':'00000001:00000002:000a' | 0 4294967298 10 0 SHARED
          u | 'connector':'oracle','commit_scn':'8','scn':'6' | 0 8 6 0 SHARED
          u | 'connector':'vitess' | none
          """)
  void readsThePlaceInTheLog(String op, String source, String expected) {
    Log log =
        Decoded.of(record(0, null, envelope(op, null, "{'id':1}", source))).only().position().log();

    assertThat(
            log == null
                ? "none"
                : "%d %d %d %d %s"
                    .formatted(log.server(), log.major(), log.minor(), log.row(), log.grade()))
        .isEqualTo(expected);
  }

  @Test
  void aSnapshotWithoutATimeTakesTheEnvelopes() {
    Map<String, String> headers = Map.of("__debezium.context.runId", "run");
    String value = envelope("r", null, "{'id':1}", "'ts_ms':0");

    Position position = Decoded.of(record(4, null, value, headers)).only().position();

    assertThat(position)
        .extracting(Position::time, Position::emitted, Position::stream, Position::run)
        .containsExactly(9000L, 9_000_000L, Position.id("cdc.shop.items-0"), Position.id("run"));
    assertThat(position.isSnapshot()).isTrue();
  }

  @Test
  void namesATableByItsSourceAndNotItsTopic() {
    String source = "'name':'s','db':'app','schema':'public'";

    assertThat(Decoded.of(record(0, null, envelope("c", null, "{'id':1}", source))).only().table())
        .isEqualTo(new SourceTable("s", "app", "public", "t"));
    assertThat(Decoded.of(record(0, null, "{'id':1,'__table':'odd name'}")).only().table())
        .isEqualTo(new SourceTable("cdc", "", "shop", "odd name"));
  }

  @Test
  void setsAnUnknownOperationAside() {
    assertThat(Decoded.of(record(0, null, envelope("x", null, "{'id':1}", POSTGRES))).messages())
        .singleElement()
        .asString()
        .contains("its op is none");
  }

  @Test
  void everyPlaceholderIsUnsentAndMadeUpOldValuesToo() {
    List<String> lines = Decoded.ofEvents(new Recording("postgres-toast").events(1000)).lines();

    assertThat(lines)
        .contains(
            "UPDATE id=1 views=1 words=? ints=? bigints=? uuids=? doc=? label=?",
            "DELETE id=1 title=? views=? body=? meta=? data=? to id=10",
            "INSERT id=10 title=title 1 views=0 body=? meta=? data=? from id=1")
        .anyMatch(line -> line.startsWith("DELETE id=1 title=title 1 views=1 body=094a"));
    assertThat(Decoded.ofEvents(new Recording("postgres-crud").events(1000)).lines())
        .contains(
            "DELETE id=3 displayName=? createdAt=? order=? to id=30", "DELETE page=/home ms=10");
  }

  @Test
  void aPlaceholderIsFilledFromAFullBeforeImageAndIsPlainTextInMySql() {
    String after = "{'body':'__debezium_unavailable_value'}";

    assertThat(
            Decoded.of(
                    record(0, null, envelope("u", "{'body':'long'}", after, POSTGRES)),
                    record(1, null, envelope("c", null, after, "'connector':'mysql'")))
                .lines())
        .containsExactly(
            "UPDATE body=long from body=long", "INSERT body=__debezium_unavailable_value");
  }

  @Test
  void aTombstoneCountsUnlessItsDeleteCameJustBefore() {
    KafkaRecord delete = record(0, "{'id':1}", envelope("d", "{'id':1}", null, POSTGRES));
    KafkaRecord tombstone = record(1, "{'id':1}", null);

    assertThat(
            Decoded.of(delete, tombstone, record(2, "{'id':2}", null), record(3, null, null))
                .lines())
        .containsExactly("DELETE id=1", "TOMBSTONE id=2");
    List<byte[]> split =
        List.of(KafkaRecord.event(List.of(delete)), KafkaRecord.event(List.of(tombstone)));
    assertThat(Decoded.ofEvents(split).lines()).containsExactly("DELETE id=1", "TOMBSTONE id=1");
  }

  @Test
  void aKeyChangeHeaderIsTypedLikeTheKeyOrElseIgnored() {
    String schema =
        """
        {'type':'struct','fields':[{'field':'s','type':'string'},
          {'field':'n','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'1'}},
          {'field':'d','type':'int32','name':'org.apache.kafka.connect.data.Date'}]}\
        """;
    String row = "{'schema':" + schema + ",'payload':{'s':'x','n':'Dw==','d':0}}";

    assertThat(
            Decoded.of(
                    record(
                        0,
                        row,
                        row,
                        Map.of("__debezium.oldkey", json("{'s':'a\tb','n':2.5,'d':2024-02-29}"))),
                    record(1, row, row, Map.of("__debezium.oldkey", "Struct{s=a}")))
                .lines())
        .containsExactly(
            "INSERT s=x n=1.5 d=1970-01-01 from s=a\tb n=2.5 d=2024-02-29",
            "INSERT s=x n=1.5 d=1970-01-01");
  }

  @Test
  void flattenedMetadataIsNoColumnInTheValueOrTheHeaders() {
    Decoded decoded =
        Decoded.of(
            record(0, "{'id':1}", "{'v':'a','__own':1,'__op':'u','__lsn':5,'__source_ts_ms':2}"),
            record(1, "{'id':1}", "{'id':1,'__deleted':'true'}"),
            record(2, "{'id':2}", "{'id':2}", Map.of("__op", "d", "__lsn", "6")));

    assertThat(decoded.lines())
        .containsExactly("UPDATE v=a __own=1 id=1", "DELETE id=1", "DELETE id=2");
    assertThat(decoded.positions().get(0).time()).isEqualTo(2000);
    assertThat(decoded.positions().get(2).log().minor()).isEqualTo(6);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          3 | {'id':3,'qty':3} | [id]
          A-1 | {'sku':'A-1','qty':3} | [sku]
          {'schema':{'type':'int32'},'payload':3} | {'order_id':3} | [order_id]
          Struct{a=1,b=x} | {'a':1,'b':'x','c':2} | [a, b]
          {'id':3,'__dbz__physicalTableIdentifier':'x'} | {'id':3} | [id, __dbz__physicalTableIdentifier]
          {'id':3,'__dbz__physicalTableIdentifier':'cdc.shop.a'} | {'id':3,'__table':'a'} | [id]
          Struct{a=1,c=2,b=x} | {'a':'1,c=2','b':'x','c':2} | [a, b]
          Struct{tenant=t,a=1} | {'a':1} | [tenant, a]
          {AB-12} | {'id':'{AB-12}'} | [id]
          other | {'id':3} | null
          3 | {'id':1,'customer_id':3} | null
          3 | {'name':'a','qty':3} | null
          """)
  void aPlainKeyNamesAColumnOnlyWhenThatIsSafe(String key, String value, String expected) {
    assertThat(String.valueOf(Decoded.of(record(0, key, value)).row().schema().key()))
        .isEqualTo(expected);
  }

  @Test
  void aPlainKeysTombstoneUsesTheColumnThatItMatched() {
    assertThat(Decoded.of(record(0, "3", "{'id':3}"), record(1, "3", null)).lines())
        .containsExactly("INSERT id=3", "TOMBSTONE id=3");
  }

  @Test
  void anArchivesSchemaMayDescribeOnlyTheBeforeImage() {
    String line =
        """
        {'payload':{'before':null,'after':{'day':0,'extra':1},'source':{'table':'t'},'op':'c'},
         'schema':{'fields':[{'field':'before','type':'struct','fields':[
           {'field':'day','type':'int32','name':'io.debezium.time.Date'}]}]}}
        """;

    assertThat(Decoded.ofFile(line).lines()).containsExactly("INSERT day=1970-01-01 extra=1");
  }
}
