package io.tailrace.decode;

import static io.tailrace.testing.Records.json;
import static io.tailrace.testing.Records.record;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.json.JsonLines;
import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Report;
import io.tailrace.engine.Secrecy;
import io.tailrace.model.Json;
import io.tailrace.rules.Rules;
import io.tailrace.sql.JdbcDestination;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Recording;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** wal2json, MongoDB and DMS records, from their bytes to the rows of real databases. */
class JsonFormatsAppliedTest {
  private static final Recording MONGODB = new Recording("mongodb-documents");
  private static final String ITEMS =
      """
      'control':{'table-def':{'primary-key':['id'],'columns':{'id':{'type':'INT64'},
        'code':{'type':'WSTRING','length':9},'price':{'type':'NUMERIC','precision':6,'scale':2},
        'photo':{'type':'BLOB'},'seen':{'type':'DATETIME'}}}}\
      """;

  @OnEachServer
  void wal2jsonIsExactAndStaysSoWhenRepeatedUnderAnotherName(Server server) throws IOException {
    for (Recording recording : Recording.matching("wal2json-.*")) {
      byte[] file = recording.lines();
      try (TestDatabase database = server.newDatabase();
          Engine engine = engine(database, Rules.NONE)) {
        for (String name : List.of("first", "second")) {
          engine.deliver(
              Deadline.NONE,
              sink ->
                  new JsonLines(Rules.NONE)
                      .decode(new ByteArrayInputStream(file), name, null, sink));
          recording.assertAppliedTo(database);
        }
      }
    }
  }

  @OnEachServer
  void wal2jsonWithoutPositionsIsAppliedInOrderFromKafka(Server server) {
    Rules rules = rules("tables: [{source: t, key: [id]}]");
    String change = "{'kind':'%s','table':'t','columnnames':['id','v'],'columnvalues':[1,'%s']}";
    String first = change.formatted("insert", "a") + "," + change.formatted("update", "b");
    try (TestDatabase database = server.newDatabase();
        Engine engine = engine(database, rules)) {
      List<KafkaRecord> records = List.of(record(0, null, "{'change':[" + first + "]}"));
      deliver(engine, List.of(KafkaRecord.event(records), KafkaRecord.event(records)));

      assertThat(database.rows("select id, v from t")).containsExactly(List.of("1", "b"));
    }
  }

  @OnEachServer
  void anOldKeyAloneFindsItsRowWhenNothingNamesTheKey(Server server) {
    String transaction =
        """
        {'change':[{'kind':'insert','table':'t','columnnames':['id','v'],'columnvalues':[1,'a']},
          {'kind':'insert','table':'t','columnnames':['id','v'],'columnvalues':[2,'b']},
          {'kind':'update','table':'t','columnnames':['id','v'],'columnvalues':[2,'c'],
           'oldkeys':{'keynames':['id'],'keyvalues':[2]}},
          {'kind':'delete','table':'t','oldkeys':{'keynames':['id'],'keyvalues':[1]}}]}
        """;
    try (TestDatabase database = server.newDatabase();
        Engine engine = engine(database, Rules.NONE)) {
      Report report =
          deliver(engine, List.of(KafkaRecord.event(List.of(record(0, null, transaction)))));

      assertThat(report.rejections()).isEmpty();
      assertThat(database.rows("select id, v from t")).containsExactly(List.of("2", "c"));
    }
  }

  @OnEachServer
  void documentsEqualTheSources(Server server) {
    try (TestDatabase database = server.newDatabase();
        Engine engine = engine(database, Rules.NONE)) {
      Report report = deliver(engine, MONGODB.events(7));

      assertThat(report.rejections()).isEmpty();
      MONGODB
          .expected()
          .required("documents")
          .forEachEntry(
              (collection, documents) ->
                  assertThat(database.values("select _doc from " + collection))
                      .map(text -> comparable(Json.MAPPER.readTree(text)))
                      .containsExactlyInAnyOrderElementsOf(
                          documents
                              .valueStream()
                              .map(JsonFormatsAppliedTest::comparable)
                              .toList()));
    }
  }

  @OnEachServer
  void inTableModeFieldsAreColumnsThatWidenAndEmpty(Server server) {
    try (TestDatabase database = server.newDatabase();
        Engine engine = engine(database, rules("tables: [{source: app.*, documents: table}]"))) {
      Report report = deliver(engine, MONGODB.events(7));

      assertThat(report.rejections()).isEmpty();
      String columns = "age, views, " + database.quote("address.city");
      assertThat(database.rows("select " + columns + " from people order by _id").toString())
          .isEqualTo(
              "[[31, 9007199254740993, Bern], [null, 9007199254740993, Zürich],"
                  + " [unknown, null, null], [35, 9007199254740993, Zürich], [null, null, null]]");
      assertThat(database.values("select kind from mixed_ids")).hasSize(5);
    }
  }

  @OnEachServer
  void dmsRecordsTakeTypesAndKeyFromAnEarlierInvocationsControlRecord(Server server) {
    List<KafkaRecord> start =
        List.of(
            dms(0, "drop-table", "'control':{}"),
            dms(1, "create-table", ITEMS),
            dms(2, "load", "'data':{'id':1,'code':'gone','price':1}"),
            dms(3, "load", "'data':{'id':2,'code':'moves'}"),
            dms(4, "load", "'data':{'id':3,'code':'emptied'}"));
    List<KafkaRecord> changes =
        List.of(
            dms(5, "delete", "'data':{'id':1,'code':null}"),
            dms(6, "update", "'data':{'id':20,'code':'007','photo':'0x00FF'},'old':{'id':2}"),
            dms(7, "update", "'data':{'id':3,'price':19.5},'old':{}"),
            dms(8, "insert", "'data':{'id':1.2345678901234567E+17,'seen':'2026-03-01T08:00:00Z'}"),
            dms(9, "drop-table", "'control':{}"));
    try (TestDatabase database = server.newDatabase();
        Engine engine = engine(database, Rules.NONE)) {
      for (List<KafkaRecord> records : List.of(start, changes, start)) {
        assertThat(deliver(engine, List.of(KafkaRecord.event(records))).rejections()).isEmpty();
      }

      assertThat(database.rows("select id, code, price, photo from items order by id").toString())
          .isEqualTo(
              "[[3, null, 19.50, null], [20, 007, null, 00ff],"
                  + " [123456789012345670, null, null, null]]");
      assertThat(database.values("select count(*) from items where seen = '2026-03-01 08:00:00'"))
          .containsExactly("1");
    }
  }

  @OnEachServer
  void aDmsRecordWithNoKnownKeyWaitsForARule(Server server) {
    List<KafkaRecord> records = List.of(dms(0, "insert", "'data':{'id':1}"));
    try (TestDatabase database = server.newDatabase();
        Engine engine = engine(database, Rules.NONE)) {
      Report report = deliver(engine, List.of(KafkaRecord.event(records)));

      assertThat(report.rejections()).singleElement().asString().contains("NEEDS_RULE");
      assertThat(database.tables()).isEmpty();
    }
  }

  @OnEachServer
  void aDmsNumberIsNotRoundedIntoAColumnThatBeganAsAFloat(Server server) {
    String exact = "12345678901234567890.12345";
    try (TestDatabase database = server.newDatabase();
        Engine engine = engine(database, rules("tables: [{source: items, key: [id]}]"))) {
      deliver(
          engine,
          List.of(
              KafkaRecord.event(List.of(dms(0, "insert", "'data':{'id':1,'price':19.5}"))),
              KafkaRecord.event(
                  List.of(dms(1, "insert", "'data':{'id':2,'price':" + exact + "}")))));

      assertThat(database.values("select price from items order by id"))
          .map(BigDecimal::new)
          .usingElementComparator(BigDecimal::compareTo)
          .containsExactly(new BigDecimal("19.5"), new BigDecimal(exact));
    }
  }

  @Test
  void aDmsFloatInItsFewestDigitsLeavesItsColumnAsItIs() {
    String table =
        "'control':{'table-def':{'primary-key':['id'],'columns':{'id':{'type':'INT64'},"
            + "'weight':{'type':'REAL4'}}}}";
    // The float is 1048576.25, which lies halfway between two numbers of this length.
    List<KafkaRecord> records =
        List.of(
            dms(0, "create-table", table),
            dms(1, "insert", "'data':{'id':1,'weight':0.1}"),
            dms(2, "insert", "'data':{'id':2,'weight':1048576.2}"));
    try (TestDatabase database = Server.POSTGRES.newDatabase();
        Engine engine = engine(database, Rules.NONE)) {
      records.forEach(record -> deliver(engine, List.of(KafkaRecord.event(List.of(record)))));

      assertThat(database.values("select distinct pg_typeof(weight) from items"))
          .containsExactly("real");
    }
  }

  @OnEachServer
  void aDmsColumnOperationWithoutTheKeyMakesNoKeylessTable(Server server) {
    List<KafkaRecord> records =
        List.of(
            dms(0, "add-column", "'control':{'table-def':{'columns':{'code':{'type':'STRING'}}}}"),
            dms(1, "create-table", ITEMS),
            dms(2, "insert", "'data':{'id':1,'code':'a'}"),
            dms(3, "update", "'data':{'id':1,'code':'b'}"));
    try (TestDatabase database = server.newDatabase();
        Engine engine = engine(database, Rules.NONE)) {
      assertThat(deliver(engine, List.of(KafkaRecord.event(records))).rejections()).isEmpty();
      assertThat(database.values("select code from items")).containsExactly("b");
    }
  }

  @OnEachServer
  void dmsDocumentsAreKeyedByTheirId(Server server) {
    List<KafkaRecord> records =
        List.of(
            dms(0, "load", "'data':{'_id':'a','_doc':'{\\'n\\':1}'}"),
            dms(1, "load", "'data':{'_id':'b','_doc':'{\\'n\\':2}'}"),
            dms(2, "update", "'data':{'_id':'a','_doc':'{\\'n\\':3}'}"),
            dms(3, "delete", "'data':{'_id':'b'}"));
    try (TestDatabase database = server.newDatabase();
        Engine engine = engine(database, Rules.NONE)) {
      deliver(engine, List.of(KafkaRecord.event(records)));

      assertThat(database.values("select _doc from items"))
          .map(Json.MAPPER::readTree)
          .containsExactly(Json.MAPPER.readTree(json("{'n':3}")));
    }
  }

  private static KafkaRecord dms(int offset, String operation, String body) {
    String value =
        "{%s,'metadata':{'timestamp':'2026-03-01T08:00:0%d.000000Z','record-type':'%s',"
            + "'operation':'%s','schema-name':'shop','table-name':'items'}}";
    String type = body.startsWith("'data'") ? "data" : "control";
    return record(offset, "shop.items", value.formatted(body, offset, type, operation));
  }

  /**
   * Extended JSON has two spellings for numbers, dates and binary, and databases respell numbers.
   */
  private static JsonNode comparable(JsonNode node) {
    for (String wrapper : List.of("$numberInt", "$numberLong", "$numberDouble")) {
      if (node.has(wrapper)) {
        return comparable(Json.MAPPER.readTree(node.get(wrapper).stringValue()));
      }
    }
    if (node.has("$binary")) {
      JsonNode binary = node.get("$binary");
      return binary.isObject() ? binary.get("base64") : binary;
    } else if (node.isNumber()) {
      BigDecimal number = node.decimalValue().stripTrailingZeros();
      return Json.MAPPER.getNodeFactory().numberNode(number);
    } else if (node.isArray()) {
      ArrayNode items = Json.MAPPER.createArrayNode();
      node.forEach(item -> items.add(comparable(item)));
      return items;
    } else if (node.isObject()) {
      ObjectNode fields = Json.MAPPER.createObjectNode();
      node.forEachEntry((name, value) -> fields.set(name, comparable(value)));
      return fields;
    }
    return node;
  }

  private static Rules rules(String yaml) {
    return Rules.parse(yaml.getBytes(UTF_8), "rules");
  }

  private static Engine engine(TestDatabase database, Rules rules) {
    return new Engine(new JdbcDestination(Connector.of(database.url())), rules, Secrecy.NONE);
  }

  private static Report deliver(Engine engine, List<byte[]> events) {
    KafkaEvents decoder = new KafkaEvents(engine.rules());
    Report report = new Report();
    for (byte[] event : events) {
      report.add(engine.deliver(Deadline.NONE, sink -> decoder.decode(event, sink)));
    }
    return report;
  }
}
