package io.tailrace.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.decode.kafka.Message;
import io.tailrace.decode.kafka.MessageDecoder;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Report;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Outcome;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Each delivery here meets a new decoder, which knows only what the destination has stored. */
class RecordKeysTest {
  private static final String ROUTER = "'__dbz__physicalTableIdentifier'";

  private long offset;

  @OnEachServer
  void aTombstoneFindsItsRowInEveryConvertersSpelling(Server server) {
    record Spelling(byte[] key, String id, byte[] otherKey, String otherId) {}
    UUID uuid = new UUID(0x7b22, 1);
    List<Spelling> spellings =
        List.of(
            // The short 12594 has the bytes of the text 12.
            new Spelling(bytes("12"), "12594", new byte[] {0, 12}, "12"),
            new Spelling(bytes("12"), "12", bytes("12594"), "12594"),
            new Spelling(new byte[] {'{', 0, 0, 1}, "2063597569", new byte[4], "0"),
            new Spelling(ofDouble(1.5), "1.5", ofDouble(2.5), "2.5"),
            new Spelling(new byte[] {-1}, "'/w=='", new byte[] {-2}, "'/g=='"),
            new Spelling(ofUuid(uuid), "'" + uuid + "'", new byte[16], "'" + new UUID(0, 0) + "'"),
            new Spelling(bytes("Struct{id=a,b=c}"), "'a,b=c'", bytes("Struct{id=a}"), "'a'"));
    try (Copy copy = new Copy(server)) {
      for (int i = 0; i < spellings.size(); i++) {
        Spelling each = spellings.get(i);
        String topic = "t" + i;
        deliver(
            copy,
            message(topic, each.key(), "{'id':%s,'v':'gone'}".formatted(each.id())),
            message(topic, each.otherKey(), "{'id':%s,'v':'stays'}".formatted(each.otherId())));
        deliver(copy, message(topic, each.key(), null));

        assertThat(copy.rows("select v from " + topic)).as(each.id()).containsExactly("stays");
      }
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void aKeyThatOnlyChoosesThePartitionDeletesNothing(Server server) {
    try (Copy copy = new Copy(server).withRules("{source: t, key: [id]}")) {
      deliver(
          copy, message("t", "7", "{'id':1,'owner':7}"), message("t", "7", "{'id':7,'owner':7}"));

      assertThat(deliver(copy, message("t", "7", null)).records(Outcome.SET_ASIDE)).isEqualTo(1);
      assertThat(copy.rows("select id from t")).containsExactly("1", "7");
    }
  }

  @OnEachServer
  void aRuleOutranksAFieldThatEqualsTheKey(Server server) {
    try (Copy copy = new Copy(server).withRules("{source: t, key: [sku, shop]}")) {
      deliver(
          copy,
          message("t", "a", "{'sku':'a','shop':1}"),
          message("t", "a", "{'sku':'a','shop':2}"));

      assertThat(copy.rows("select shop from t")).containsExactly("1", "2");
    }
  }

  @OnEachServer
  void aDeclaredTypeReadsABinaryKeyThatNoFieldRepeats(Server server) {
    byte[] seven = ByteBuffer.allocate(8).putLong(7).array();
    try (Copy copy = new Copy(server).withRules("{source: t, key: [id]}")) {
      deliver(copy, message("t", seven, "{'v':'a'}"));
      copy.withRules("{source: t, key: [id], columns: {id: bigint}}").replay();
      assertThat(copy.rows("select id, v from t")).containsExactly("7|a");

      deliver(copy, message("t", seven, null));
      assertThat(copy.rows("select id from t")).isEmpty();
    }
  }

  @OnEachServer
  void aTombstoneOnASharedTopicRemovesOnlyItsOwnTablesRow(Server server) {
    String inB = "{'id':1," + ROUTER + ":'srv.shop.b'}";
    try (Copy copy = new Copy(server)) {
      deliver(
          copy,
          message("all", inB.replace("shop.b", "shop.a"), envelope("a", "c", null, "{'id':1}")),
          message("all", inB, envelope("b", "c", null, "{'id':1}")),
          message("all", "{'sku':1}", envelope("c", "c", null, "{'sku':1}")));

      Report report =
          deliver(
              copy,
              message("all", inB, null),
              message("all", "{'sku':1}", null),
              message("all", "{'id':1}", null),
              message("all", inB.replace("shop.b", "shop.unseen"), null));

      assertThat(report.records(Outcome.SET_ASIDE)).isEqualTo(2);
      assertThat(Stream.of("a", "b", "c").map(table -> copy.rows("select 1 from " + table).size()))
          .containsExactly(1, 0, 0);
    }
  }

  @OnEachServer
  void aTombstoneThatFollowsItsDeleteInTheNextDeliveryIsHousekeeping(Server server) {
    try (Copy copy = new Copy(server)) {
      deliver(
          copy,
          message("all", "{'id':1}", envelope("a", "c", null, "{'id':1}")),
          message("all", "{'id':1}", envelope("b", "c", null, "{'id':1}")),
          message("all", "{'id':1}", envelope("b", "d", "{'id':1}", null)));

      Report report = deliver(copy, message("all", "{'id':1}", null));

      assertThat(report.records(Outcome.HOUSEKEEPING)).isEqualTo(1);
      assertThat(copy.rows("select id from a")).containsExactly("1");
    }
  }

  @OnEachServer
  void anExcludedTablesTombstoneDoesNotReachTheOtherTableOfItsTopic(Server server) {
    try (Copy copy = new Copy(server).withRules("{source: b, exclude: true}")) {
      deliver(
          copy,
          message("all", "{'id':1}", envelope("a", "c", null, "{'id':1}")),
          message("all", "{'id':1}", envelope("b", "c", null, "{'id':1}")));
      deliver(copy, message("all", "{'id':1}", null));

      assertThat(copy.rows("select id from a")).containsExactly("1");
    }
  }

  @OnEachServer
  void theTombstoneOfAMadeUpKeyLeavesRowZeroInALaterDelivery(Server server) {
    String topic = "srv.shop.t";
    try (Copy copy = new Copy(server)) {
      Report report =
          deliver(
              copy,
              message(topic, "{'id':0}", envelope("t", "c", null, "{'id':0,'email':'root'}")),
              message(topic, "{'id':2}", envelope("t", "c", null, "{'id':2,'email':'b'}")),
              message(topic, "{'id':0}", envelope("t", "d", "{'id':0,'email':'b'}", null)));
      deliver(copy, message(topic, "{'id':0}", null));

      assertThat(report.needingRepair()).containsOnlyKeys("t");
      assertThat(copy.rows("select email from t where id = 0")).containsExactly("root");
    }
  }

  @OnEachServer
  void rowZeroCanBeDeletedUnderTheDefaultAndTheFullIdentity(Server server) {
    Topic t = Topic.keyed("t", "email:string", "visits:int32");
    try (Copy copy = new Copy(server)) {
      Report report =
          copy.apply(t.insert(0, "a", 0), t.delete(0), t.insert(0, "b", 0), t.delete(0, "b", 0));

      assertThat(report.records(Outcome.APPLIED)).isEqualTo(4);
      assertThat(copy.rows("select id from t")).isEmpty();
    }
  }

  @OnEachServer
  void aRecordWithoutAKeyIsRefusedOnlyIfItIsNewerThanOneWithAKey(Server server) {
    String topic = "srv.shop.t";
    Message early = message(topic, (byte[]) null, envelope("t", "c", null, "{'id':2,'v':'early'}"));
    Message keyed = message(topic, "{'id':1}", envelope("t", "c", null, "{'id':1,'v':'a'}"));
    Message twin = message(topic, (byte[]) null, envelope("t", "c", null, "{'id':1,'v':'b'}"));
    try (Copy copy = new Copy(server)) {
      Stream.of(keyed, early, twin).forEach(message -> deliver(copy, message));

      assertThat(copy.rows("select id, v from t")).containsExactly("1|a", "2|early");
      assertThat(copy.rejected()).hasSize(1);
    }
  }

  @OnEachServer
  void aDroppedKeyIsNoticedByAnInstanceThatNeverSawIt(Server server) {
    Topic keyless = new Topic("shop.t", List.of(), "id:int32", "v:string");
    try (Copy copy = new Copy(server)) {
      KafkaEvents warm = new KafkaEvents(copy.engine().rules());
      Consumer<KafkaRecord> deliverWarm =
          record ->
              copy.engine()
                  .deliver(
                      Deadline.NONE, sink -> warm.decode(KafkaRecord.event(List.of(record)), sink));
      deliverWarm.accept(keyless.insert(1, "a"));
      copy.apply(Topic.keyed("t", "v:string").onPartition(1).at(100_000).insert(2, "b"));
      deliverWarm.accept(keyless.at(200_000).insert(2, "twin"));

      assertThat(copy.rows("select id, v from t")).containsExactly("1|a", "2|b");
      assertThat(copy.rejected()).hasSize(1);
    }
  }

  @OnEachServer
  void anExcludedTableIsKnownOnItsTopicAfterARetry(Server server) {
    try (Copy copy = new Copy(server).withRules("{source: b, exclude: true}")) {
      failAndRetry(
          copy,
          message("all", "{'id':1}", envelope("a", "c", null, "{'id':1}")),
          message("all", "{'id':1}", envelope("b", "c", null, "{'id':1}")));
      deliver(copy, message("all", "{'id':1}", null));

      assertThat(copy.rows("select id from a")).containsExactly("1");
    }
  }

  @OnEachServer
  void aDroppedKeyIsNoticedAfterARetry(Server server) {
    String topic = "srv.shop.t";
    try (Copy copy = new Copy(server)) {
      failAndRetry(copy, message(topic, "{'id':1}", envelope("t", "c", null, "{'id':1,'v':'a'}")));
      deliver(copy, message(topic, (byte[]) null, envelope("t", "c", null, "{'id':1,'v':'b'}")));

      assertThat(copy.rows("select id, v from t")).containsExactly("1|a");
      assertThat(copy.rejected()).hasSize(1);
    }
  }

  @OnEachServer
  void aBinaryKeyIsKnownToNameNoSchemaAfterARetry(Server server) {
    byte[] key = {0, 0, 0, 0, 1, 2};
    try (Copy copy = new Copy(server)) {
      failAndRetry(copy, message("t", key, "{'id':'AAAAAAEC'}"));
      deliver(copy, message("t", key, null));

      assertThat(copy.rows("select id from t")).isEmpty();
    }
  }

  @OnEachServer
  void aChangeOfKeyConverterIsKnownAfterARetry(Server server) {
    try (Copy copy = new Copy(server)) {
      // The short 12594 has the bytes of the text 12.
      deliver(copy, message("t", "12", "{'id':12594}"));
      failAndRetry(copy, message("t", "12", "{'id':12}"));
      deliver(copy, message("t", "12", null));

      assertThat(copy.rows("select id from t")).containsExactly("12594");
    }
  }

  @OnEachServer
  void aTombstoneWaitsForTheRuleThatItsRowWaitsFor(Server server) {
    for (String row : List.of("{'v':'a'}", "{'sku':'k','twin':'k'}")) {
      try (Copy copy = new Copy(server)) {
        deliver(copy, message("t", "k", row), message("t", "l", row.replace("'k'", "'l'")));
        deliver(copy, message("t", "k", null));
        copy.withRules("{source: t, key: [sku]}").replay();

        assertThat(copy.rows("select sku from t")).as(row).containsExactly("l");
        assertThat(copy.rejected()).isEmpty();
      }
    }
  }

  @OnEachServer
  void anExcludedTablesTombstoneDoesNotReachATableThatIsRoutedToItsTopic(Server server) {
    String topic = "srv.shop.b";
    try (Copy copy = new Copy(server).withRules("{source: b, exclude: true}")) {
      deliver(
          copy,
          message(topic, "{'id':1}", envelope("a", "c", null, "{'id':1}")),
          message(topic, "{'id':1}", envelope("b", "d", "{'id':1}", null)));
      deliver(copy, message(topic, "{'id':1}", null));

      assertThat(copy.rows("select id from a")).containsExactly("1");
    }
  }

  @OnEachServer
  void aTombstoneWaitsWithARowThatCouldNotBeRead(Server server) {
    byte[] avro = {0, 0, 0, 0, 1, 2, 'k'};
    try (Copy copy = new Copy(server)) {
      deliver(
          copy, new Message("t", 0, 0, 2000, bytes("k"), avro, List.of()), message("t", "k", null));

      assertThat(copy.rejected()).hasSize(2);
    }
  }

  @OnEachServer
  void aTombstoneFromBeforeTheFirstRowLeavesThatRowWhenReplayed(Server server) {
    try (Copy copy = new Copy(server)) {
      deliver(copy, message("t", "k", null), message("t", "k", "{'id':'k'}"));
      copy.replay();

      assertThat(copy.rows("select id from t")).containsExactly("k");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  /** One decoder reads the records twice, as a function does whose first commit fails. */
  private static void failAndRetry(Copy copy, Message... messages) {
    MessageDecoder decoder = new MessageDecoder(copy.engine().rules());
    Consumer<DecodeContext> decode = sink -> decoder.decode(List.of(messages), sink);
    Consumer<DecodeContext> fail =
        sink -> {
          throw new IllegalStateException("cut off");
        };
    assertThatThrownBy(() -> copy.engine().deliver(Deadline.NONE, decode.andThen(fail)))
        .hasMessageContaining("cut off");
    copy.engine().deliver(Deadline.NONE, decode);
  }

  @OnEachServer
  void theTombstoneOfASetAsideDeleteDoesNotReachAnotherTableOfItsTopic(Server server) {
    try (Copy copy = new Copy(server)) {
      deliver(
          copy,
          message("all", "{'id':1}", envelope("a", "c", null, "{'id':1}")),
          message("all", "{'id':1}", envelope("b", "d", "{'id':1e999999999}", null)));
      deliver(copy, message("all", "{'id':1}", null));

      assertThat(copy.rejected()).hasSize(1);
      assertThat(copy.rows("select id from a")).containsExactly("1");
    }
  }

  @OnEachServer
  void aNewInstanceKnowsThatKeysOnlyChooseThePartition(Server server) {
    try (Copy copy = new Copy(server).withRules("{source: t, key: [id]}")) {
      deliver(copy, message("t", "7", "{'id':1,'owner':7}"));
      deliver(copy, message("t", "7", "{'id':7,'owner':7}"));
      deliver(copy, message("t", "7", null));

      assertThat(copy.rejected()).hasSize(1);
      assertThat(copy.rows("select id from t")).containsExactly("1", "7");
    }
  }

  private String envelope(String table, String op, String before, String after) {
    return ("{'op':'%s','before':%s,'after':%s,'source':{'connector':'postgresql','name':'srv',"
            + "'schema':'shop','table':'%s','lsn':%5$d,'ts_ms':%5$d}}")
        .formatted(op, before, after, table, 1000 + offset);
  }

  private Message message(String topic, String key, String value) {
    return message(topic, bytes(key), value);
  }

  private Message message(String topic, byte[] key, String value) {
    offset++;
    return new Message(
        topic, 0, offset, 2000 + offset, key, value == null ? null : bytes(value), List.of());
  }

  private static Report deliver(Copy copy, Message... messages) {
    MessageDecoder decoder = new MessageDecoder(copy.engine().rules());
    return copy.engine().deliver(Deadline.NONE, sink -> decoder.decode(List.of(messages), sink));
  }

  private static byte[] bytes(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }

  private static byte[] ofDouble(double number) {
    return ByteBuffer.allocate(8).putDouble(number).array();
  }

  private static byte[] ofUuid(UUID uuid) {
    return ByteBuffer.allocate(16)
        .putLong(uuid.getMostSignificantBits())
        .putLong(uuid.getLeastSignificantBits())
        .array();
  }
}
