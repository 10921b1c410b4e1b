package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.decode.file.DataFile;
import io.tailrace.decode.file.FileDecoder;
import io.tailrace.decode.json.JsonLines;
import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.decode.read.KeptOrigin;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.engine.DestinationException;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Replayer;
import io.tailrace.engine.Report;
import io.tailrace.engine.Secrecy;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Gap;
import io.tailrace.model.Json;
import io.tailrace.model.Origin;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Rejection;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class SourceDdlTest {
  private final MigratingSource source = new MigratingSource();

  private static List<KafkaRecord> ddlLast(List<KafkaRecord> records) {
    return records.stream()
        .sorted(Comparator.comparing(record -> record.topic().equals("cdc")))
        .toList();
  }

  /** Record by record, since an event lists its records by partition. */
  private static void deliver(Copy copy, List<KafkaRecord> records) {
    records.forEach(copy::apply);
  }

  private void assertEqual(Copy copy, String table) {
    assertThat(copy.rows(source.select(table))).isEqualTo(source.rows(table));
    assertThat(copy.gaps(table)).isEmpty();
  }

  @OnEachServer
  void aNewColumnIsInDoubtUntilItsDdlComes(Server server) {
    try (Copy copy = new Copy(server)) {
      deliver(copy, source.create("t", "a").put("t", 1, 10).take());
      List<KafkaRecord> ddl = source.add("t", "b", 7).alter("t", "ALTER b SET DEFAULT 8").take();
      deliver(copy, source.put("t", 2, 20).take());
      assertThat(copy.rows("SELECT id, b FROM t")).containsExactly("1|null", "2|21");
      assertThat(copy.gaps("t")).containsExactly(Gap.Kind.SCHEMA_CHANGE);

      deliver(copy, ddl);

      assertEqual(copy, "t");
    }
  }

  @OnEachServer
  void ddlIsFollowedInTheFilesOfAnS3Sink(Server server, @TempDir Path folder) throws IOException {
    source.create("t", "a").put("t", 1, 10).add("t", "b", 7).rename("t", Map.of("a", "c"));
    try (Copy copy = new Copy(server).withRules("{source: '*.t', key: [id]}")) {
      FileDecoder decoder = new FileDecoder(copy.engine().rules());
      for (KafkaRecord record : source.put("t", 2, 20).take()) {
        String name =
            "%s+%d+%010d.json".formatted(record.topic(), record.partition(), record.offset());
        Path file = Files.writeString(folder.resolve(name), record.value());
        copy.engine().deliver(Deadline.NONE, sink -> decoder.read(DataFile.of(file), sink));
      }

      assertEqual(copy, "t");
    }
  }

  @OnEachServer
  void aColumnThatIsAddedAgainKeepsItsOldValuesBesideIt(Server server) {
    try (Copy copy = new Copy(server)) {
      deliver(
          copy,
          source
              .create("t", "a", "b")
              .put("t", 1, 10)
              .dropColumn("t", "b")
              .add("t", "b", null)
              .put("t", 2, 20)
              .take());

      assertEqual(copy, "t");
      assertThat(copy.database.columns("t"))
          .filteredOn(name -> name.startsWith("b_dropped_"))
          .singleElement()
          .satisfies(
              name ->
                  assertThat(copy.rows("SELECT id, " + name + " FROM t"))
                      .containsExactly("1|11", "2|null"));
    }
  }

  @OnEachServer
  void aLateRenameOfManyRowsResumesAfterTimeRunsOut(Server server) {
    try (Copy copy = new Copy(server)) {
      source.create("t", "a");
      IntStream.range(0, 11_000).forEach(id -> source.put("t", id, id));
      copy.apply(source.take());
      List<KafkaRecord> ddl = source.rename("t", Map.of("a", "b")).take();
      copy.apply(source.put("t", 20_000, -1).take());

      assertThatThrownBy(() -> deliverOnePage(copy, ddl)).isInstanceOf(DeliveryFailed.class);
      assertThat(copy.rows("SELECT count(a) > 0 AND count(b) > 1 FROM t").get(0))
          .isIn("1", "t", "true");
      copy.apply(source.put("t", 6, -2).take());

      assertEqual(copy, "t");
      assertThat(copy.database.columns("t")).doesNotContain("a");
    }
  }

  /** The destination fails for good once a page of a rewrite has been committed. */
  private static void deliverOnePage(Copy copy, List<KafkaRecord> records) {
    Consumer<String> failing =
        method -> {
          if (method.equals("exclusively")
              && !copy.rows("SELECT count(b) FROM t").equals(List.of("1"))) {
            throw new DestinationException(
                DestinationException.Fault.PERMANENT, "time has run out");
          }
        };
    try (Engine engine = copy.watchedEngine(failing)) {
      Copy.apply(engine, Deadline.NONE, records);
    }
  }

  @OnEachServer
  void rulesFollowRenamedColumnsAndTables(Server server) {
    try (Copy copy =
        new Copy(server)
            .withRules("{source: shop.t, mask: {pin: redact}, where: {n: {above: 15}}}")) {
      source.create("t", "pin", "n").put("t", 1, 20).put("t", 2, 1);
      source
          .rename("t", Map.of("pin", "code", "n", "m"))
          .put("t", 3, 30)
          .renameTable("t", "u")
          .put("u", 4, 40)
          .put("u", 5, 1);
      List<KafkaRecord> records = source.take();
      deliver(copy, records);
      deliver(copy, records);

      assertThat(copy.rejected()).isEmpty();
      assertThat(copy.rows("SELECT id, code, m FROM u"))
          .containsExactly("1|***|21", "3|***|31", "4|***|41");
      assertThat(copy.database.tables()).doesNotContain("t");
    }
  }

  @OnEachServer
  void aHiddenColumnsNewNameWaitsForItsDdl(Server server) {
    try (Copy copy = new Copy(server).withRules("{source: shop.t, mask: {pin: redact}}")) {

      copy.retrying();
      deliver(copy, source.create("t", "pin").put("t", 1, 20).take());
      List<KafkaRecord> ddl = source.rename("t", Map.of("pin", "code")).take();
      deliver(copy, source.put("t", 2, 30).take());
      assertThat(copy.rejected()).hasSize(1);

      deliver(copy, ddl);

      assertThat(copy.rejected()).isEmpty();
      assertThat(copy.rows("SELECT id, code FROM t")).containsExactly("1|***", "2|***");
    }
  }

  @OnEachServer
  void aVaultThatCannotBeReadDoesNotHoldUpARename(Server server) {
    try (Copy copy =
        new Copy(server)
            .withSecrecy(new Secrecy(null, MemoryVault.writeOnly()))
            .withRules("{source: shop.t, mask: {pin: redact}}")) {
      copy.retrying();
      deliver(copy, source.create("t", "pin").put("t", 1, 20).take());
      List<KafkaRecord> ddl = source.rename("t", Map.of("pin", "code")).take();
      deliver(copy, source.put("t", 2, 30).take());

      deliver(copy, ddl);
      deliver(copy, source.put("t", 3, 40).take());

      assertThat(copy.rejected()).hasSize(1);
      assertThat(copy.rows("SELECT id, code FROM t")).containsExactly("1|***", "3|***");
    }
  }

  @OnEachServer
  void aRenameLeavesTheSetAsideRecordsOfAnotherFunction(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.engine().replayWith(Replayer.of("kafka", new JsonLines(Rules.NONE)::replay));
      deliver(copy, source.create("t", "a").put("t", 1, 20).take());
      setAside(copy, "dms-row");

      deliver(copy, source.rename("t", Map.of("a", "b")).take());

      assertThat(copy.rejected()).hasSize(1);
      assertEqual(copy, "t");
    }
  }

  @Test
  void aRenameSucceedsWhenItsSetAsideRecordsTakeTooLong() {
    try (Copy copy = new Copy(Server.POSTGRES)) {
      deliver(copy, source.create("t", "a").put("t", 1, 20).take());
      setAside(copy, "kafka");
      Deadline deadline = Deadline.after(Duration.ofSeconds(5));
      copy.engine()
          .replayWith(
              (kept, sink) -> {
                while (!deadline.remaining().isNegative()) {
                  LockSupport.parkNanos(deadline.remaining().toNanos());
                }
              });

      Copy.apply(copy.engine(), deadline, source.rename("t", Map.of("a", "b")).take());

      assertThat(copy.rejected()).hasSize(1);
      assertEqual(copy, "t");
    }
  }

  private static void setAside(Copy copy, String format) {
    Origin origin = new KeptOrigin("a line", new RawRecord(format, new byte[] {1}));
    Rejection why = new Rejection(Rejection.Reason.UNSTORABLE_VALUE, "it is too large");
    copy.engine()
        .deliver(Deadline.NONE, sink -> sink.reject(origin, SourceTable.of("shop", "t"), why));
  }

  @OnEachServer
  void aHiddenTablesNewNameWaitsForItsDdlOrARule(Server server) {
    String hiding = "{source: shop.t, mask: {pin: redact}}";
    try (Copy copy = new Copy(server).withRules(hiding)) {
      copy.retrying();
      deliver(copy, source.create("t", "pin").put("t", 1, 20).put("t", 3, 21).take());
      List<KafkaRecord> ddl = source.renameTable("t", "people").take();
      source.put("people", 2, 30).delete("people", 3);
      source
          .create("alike", "pin")
          .put("alike", 1, 40)
          .create("other", "pin", "n", "m")
          .put("other", 1, 50);
      deliver(copy, source.take());
      assertThat(copy.database.tables()).containsExactly("other", "t");
      assertThat(copy.rejected())
          .hasSize(3)
          .allMatch(record -> record.rejection().message().contains("may hold hidden values"));

      deliver(copy, ddl);
      assertThat(copy.rows("SELECT id, pin FROM people")).containsExactly("1|***", "2|***");

      copy.withRules(hiding, "{source: shop.alike}").replay();
      assertThat(copy.rows("SELECT id, pin FROM alike")).containsExactly("1|40");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void aTableThatLeavesAHidingPatternWithANewColumnWaitsToo(Server server) {
    try (Copy copy = new Copy(server).withRules("{source: shop.t*, mask: {pin: redact}}")) {
      copy.retrying();
      deliver(copy, source.create("t", "pin").put("t", 1, 20).take());
      List<KafkaRecord> ddl = source.renameTable("t", "people").add("people", "n", null).take();
      deliver(copy, source.put("people", 2, 30).take());
      assertThat(copy.database.tables()).containsExactly("t");

      deliver(copy, ddl);

      assertThat(copy.rows("SELECT id, pin FROM people")).containsExactly("1|***", "2|***");
      assertThat(copy.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void aKeylessRowThatComesAgainAfterARenameIsNotDoubled(Server server) {
    try (Copy copy = new Copy(server)) {
      source.keyless().create("t", "a").put("t", 1, 10).put("t", 2, 20);
      source.rename("t", Map.of("a", "b")).add("t", "c", 3).delete("t", 2).put("t", 3, 30);
      List<KafkaRecord> records = source.take();
      deliver(copy, records);
      deliver(copy, records);

      assertEqual(copy, "t");
    }
  }

  @OnEachServer
  void theHelperTableOfAnOnlineSchemaChangeDoesNotStay(Server server) {
    try (Copy copy = new Copy(server)) {
      source
          .create("t", "a")
          .put("t", 1, 10)
          .create("_t_new", "a")
          .rename("_t_new", Map.of("a", "b"))
          .put("_t_new", 1, 10);
      source.renameTable("t", "_t_old").renameTable("_t_new", "t").drop("_t_old").put("t", 2, 20);
      List<KafkaRecord> records = ddlLast(source.take());
      deliver(copy, records);
      deliver(copy, records);

      assertEqual(copy, "t");
      assertThat(copy.database.tables()).containsExactly("t");
    }
  }

  @OnEachServer
  void aRotatedTableKeepsItsRowsWhenAnOldOneComesAfterTheDdl(Server server) {
    try (Copy copy = new Copy(server)) {
      deliver(copy, source.create("log", "a").put("log", 1, 10).put("log", 2, 20).take());
      source
          .put("log", 3, 30)
          .create("next", "a")
          .renameTable("log", "archive")
          .renameTable("next", "log");
      List<KafkaRecord> records = source.put("log", 1, 40).delete("archive", 2).take();
      deliver(
          copy,
          records.stream()
              .sorted(Comparator.comparing(record -> !record.topic().equals("cdc")))
              .toList());

      assertEqual(copy, "archive");
      assertThat(copy.rows(source.select("log"))).isEqualTo(source.rows("log"));
    }
  }

  @OnEachServer
  void aDroppedTableStaysAndStatusSaysSo(Server server) {
    try (Copy copy = new Copy(server)) {
      deliver(
          copy,
          source
              .create("t", "a")
              .put("t", 1, 10)
              .drop("t")
              .create("uncaptured", "a")
              .add("uncaptured", "b", 1)
              .take());

      assertThat(copy.rows("SELECT id, a FROM t")).containsExactly("1|10");
      assertThat(copy.engine().status())
          .singleElement()
          .satisfies(
              status ->
                  assertThat(status.schemaChanges())
                      .anyMatch(
                          change -> change.statement().contains("was dropped at the source")));
    }
  }

  @OnEachServer
  void ddlThatShowsNoValuesMarksOnlyATableWithOlderRows(Server server) {
    try (Copy copy = new Copy(server)) {
      List<String> clauses =
          List.of("DROP PARTITION p1", "DROP PRIMARY KEY", "FROBNICATE THE ROWS");
      for (int i = 0; i < clauses.size(); i++) {
        deliver(
            copy,
            source
                .create("old" + i, "a")
                .put("old" + i, 1, 1)
                .alter("old" + i, clauses.get(i))
                .take());
        List<KafkaRecord> early =
            source
                .create("late" + i, "a")
                .put("late" + i, 1, 1)
                .alter("late" + i, clauses.get(i))
                .take();
        deliver(copy, List.of(early.get(0), early.get(2), early.get(1)));
        deliver(
            copy,
            source
                .create("new" + i, "a")
                .alter("new" + i, clauses.get(i))
                .put("new" + i, 1, 1)
                .take());

        assertThat(copy.gaps("old" + i)).containsExactly(Gap.Kind.SCHEMA_CHANGE);
        assertThat(copy.gaps("late" + i)).containsExactly(Gap.Kind.SCHEMA_CHANGE);
        assertEqual(copy, "new" + i);
      }
    }
  }

  @OnEachServer
  void aCascadeMarksTheChildOnceAParentIsDeleted(Server server) {
    try (Copy copy = new Copy(server)) {
      source
          .create("parent", "a")
          .create("child", "p")
          .alter("child", "ADD FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE");
      deliver(copy, source.put("parent", 1, 1).put("child", 1, 1).put("parent", 1, 2).take());
      assertEqual(copy, "child");

      deliver(copy, source.delete("parent", 1).take());

      assertThat(copy.gaps("child")).containsExactly(Gap.Kind.SCHEMA_CHANGE);
      assertEqual(copy, "parent");
    }
  }

  @OnEachServer
  void aLateForeignKeyMarksTheChildIfAnUpdateMayHaveCascaded(Server server) {
    try (Copy copy = new Copy(server)) {
      source.create("updated", "a").create("inserted", "a");
      Map<String, String> parents =
          Map.of("by_a", "updated (a)", "by_id", "updated (ID)", "of_new", "inserted (a)");
      parents.forEach(
          (child, parent) ->
              source
                  .create(child, "p")
                  .alter(child, "ADD FOREIGN KEY (p) REFERENCES " + parent + " ON UPDATE CASCADE")
                  .put(child, 1, 1));
      source.put("updated", 1, 1).put("updated", 1, 2).put("inserted", 1, 1);

      deliver(copy, ddlLast(source.take()));

      assertThat(copy.gaps("by_a")).containsExactly(Gap.Kind.SCHEMA_CHANGE);
      assertEqual(copy, "by_id");
      assertEqual(copy, "of_new");
    }
  }

  @OnEachServer
  void aTableThatIsCreatedIfAbsentAfterItsDatabaseWasDroppedStartsEmpty(Server server) {
    source.createIfAbsent("t").put("t", 1, 0).create("kept", "a").put("kept", 1, 10);
    source.dropDatabase().createIfAbsent("t").put("t", 2, 0).createIfAbsent("t").put("t", 3, 0);
    List<KafkaRecord> records = source.take();
    for (List<KafkaRecord> order : List.of(records, ddlLast(records))) {
      try (Copy copy = new Copy(server)) {
        deliver(copy, order);
        deliver(copy, order);

        assertEqual(copy, "t");
        assertThat(copy.rows("SELECT id, a FROM kept")).containsExactly("1|10");
        assertThat(copy.database.tables()).containsExactlyInAnyOrder("t", "kept");
      }
    }
  }

  @OnEachServer
  void aLateForeignKeyMarksTheChildOnceAlthoughItsFirstDeliveryFails(Server server) {
    try (Copy copy = new Copy(server)) {
      source.create("parent", "a").create("child", "p");
      deliver(copy, source.put("parent", 1, 1).put("child", 1, 1).take());
      List<KafkaRecord> ddl =
          source
              .alter("child", "ADD FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE")
              .take();
      deliver(copy, source.delete("parent", 1).take());
      Consumer<DecodeContext> cutOff =
          sink -> {
            new KafkaEvents(Rules.NONE).decode(KafkaRecord.event(ddl), sink);
            throw new DeliveryFailed("time has run out");
          };
      assertThatThrownBy(() -> copy.engine().deliver(Deadline.NONE, cutOff))
          .hasMessage("time has run out");

      deliver(copy, ddl);
      assertThat(copy.gaps("child")).containsExactly(Gap.Kind.SCHEMA_CHANGE);

      copy.engine().clearHealth("child");
      deliver(copy, ddl);
      assertThat(copy.gaps("child")).isEmpty();
    }
  }

  @OnEachServer
  void aCascadeThatAnotherFunctionHasReadMarksTheChildOfAnExcludedParent(Server server) {
    try (Copy copy = new Copy(server).withRules("{source: '*.parent', exclude: true}");
        Engine other = copy.secondEngine()) {
      source.create("parent", "a").create("child", "p");
      deliver(copy, source.put("parent", 1, 1).put("child", 1, 1).put("parent", 1, 2).take());
      source.alter("child", "ADD FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE");
      Copy.apply(other, Deadline.NONE, source.take());
      assertEqual(copy, "child");

      deliver(copy, source.delete("parent", 1).take());

      assertThat(copy.gaps("child")).containsExactly(Gap.Kind.SCHEMA_CHANGE);
    }
  }

  @OnEachServer
  void recordsPastTheColumnLimitAreSetAsideWithoutAStatementForEach(Server server) {
    try (Copy copy = new Copy(server)) {
      List<KafkaRecord> records =
          IntStream.range(0, 2500)
              .mapToObj(
                  id ->
                      new KafkaRecord(
                          "wide",
                          0,
                          id,
                          "{\"id\":%d}".formatted(id),
                          "{\"id\":%d,\"f%1$d\":true}".formatted(id),
                          Map.of()))
              .toList();

      Report report = copy.apply(records);

      int most = server == Server.POSTGRES ? 1590 : 1000;
      assertThat(copy.database.columns("wide").size()).isEqualTo(most - 1);
      assertThat(copy.rejected().size() + copy.rows("SELECT id FROM wide").size()).isEqualTo(2500);
      assertThat(copy.rejected().get(0).rejection().message())
          .contains("limit of " + most + " columns");
      assertThat(report.schemaChanges()).hasSizeLessThan(10);
    }
  }

  @OnEachServer
  void statusListsTheTablesOfADroppedDatabase(Server server) {
    try (Copy copy = new Copy(server)) {
      List<KafkaRecord> records = source.create("t", "a").put("t", 1, 10).dropDatabase().take();
      deliver(copy, records);
      deliver(copy, records);

      assertThat(copy.rows("SELECT id, a FROM t")).containsExactly("1|10");
      assertThat(copy.engine().status().get(0).schemaChanges())
          .filteredOn(change -> change.statement().contains("was dropped at the source"))
          .hasSize(1);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "mariadb, '', 1|7, false",
    "mysql, 0-1-5, 1|7, false",
    "mysql, 3e11fa47-71ca-11e1-9e33-c80aa9429562:5, 1|null, false",
    "mysql, '', 1|null, true"
  })
  void onlyMariaDbRunsItsOwnComments(String connector, String gtid, String row, boolean marked) {
    try (Copy copy = new Copy(Server.POSTGRES)) {
      deliver(copy, source.create("t", "a").put("t", 1, 10).take());
      source.add("t", "b", null).take();
      KafkaRecord ddl = source.alter("t", "ADD b int /*M!100100 DEFAULT 7 */").take().get(0);

      copy.apply(
          edited(
              ddl,
              value ->
                  value
                      .withObjectProperty("source")
                      .put("connector", connector)
                      .put("gtid", gtid)));

      assertThat(copy.rows("SELECT id, b FROM t")).containsExactly(row);
      assertThat(copy.gaps("t")).hasSize(marked ? 1 : 0);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          g int GENERATED ALWAYS AS (length(`A`)) STORED |                         | 2 | true
          g int AS (length(a) + 1) PERSISTENT            |                         | 2 | true
          g int                                          | MODIFY g int AS (a / 3) | 2 | true
          g int AS (length(a))                           |                         | 1 | false
          g int AS (id + length('a'))                    |                         | 2 | false
          """)
  void aGeneratedColumnIsInDoubtWhenWhatItReadsGainsDigits(
      String column, String later, int scale, boolean marked) {
    source.create("t", "a", "g").take();
    source.ddl(
        "CREATE", "t", "CREATE TABLE t (id int PRIMARY KEY, a decimal(5,1), " + column + ")");
    if (later != null) {
      source.alter("t", later);
    }
    try (Copy copy = new Copy(Server.POSTGRES)) {
      source.take().forEach(ddl -> copy.apply(withDecimal(ddl, 5, 1)));
      deliver(copy, source.put("t", 1, 10).take());
      source.alter("t", "MODIFY a decimal(9,%d)".formatted(scale));
      copy.apply(withDecimal(source.take().get(0), 9, scale));

      assertThat(copy.rows("SELECT id, g FROM t")).containsExactly("1|11");
      assertThat(copy.gaps("t")).hasSize(marked ? 1 : 0);
    }
  }

  /** The statement's record, in which the column after the id is a decimal. */
  private static KafkaRecord withDecimal(KafkaRecord ddl, int length, int scale) {
    return edited(
        ddl,
        value ->
            ((ObjectNode) value.at("/tableChanges/0/table/columns/1"))
                .put("typeName", "DECIMAL")
                .put("length", length)
                .put("scale", scale));
  }

  private static KafkaRecord edited(KafkaRecord record, Consumer<ObjectNode> edit) {
    ObjectNode value = (ObjectNode) Json.MAPPER.readTree(record.value());
    edit.accept(value);
    return new KafkaRecord(
        record.topic(),
        record.partition(),
        record.offset(),
        record.key(),
        value.toString(),
        record.headers());
  }
}
