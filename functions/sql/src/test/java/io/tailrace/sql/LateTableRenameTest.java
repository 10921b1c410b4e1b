package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.Gap;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.util.List;
import java.util.Map;

/** What happens to a table's old rows when changes from after its rename come before the DDL. */
class LateTableRenameTest {
  private static final String SOFT = "{source: '*', mode: soft_delete}";
  private static final String LIVE = "SELECT id, a FROM u WHERE NOT _tailrace_deleted";
  private static final String DELETED = "SELECT id, a FROM u WHERE _tailrace_deleted";

  private final MigratingSource source = new MigratingSource();

  /** Delivers what the source has done since the last call. */
  private void catchUp(Copy copy) {
    source.take().forEach(copy::apply);
  }

  /** Copies two rows of t, and returns the DDL that then renames it to u. */
  private List<KafkaRecord> renameCopiedTable(Copy copy) {
    copy.retrying();
    source.create("t", "a").put("t", 1, 10).put("t", 2, 20);
    catchUp(copy);
    return source.renameTable("t", "u").take();
  }

  @OnEachServer
  void aTruncateUnderTheNewNameTakesTheOldRows(Server server) {
    try (Copy copy = new Copy(server)) {
      List<KafkaRecord> ddl = renameCopiedTable(copy);
      source.truncate("u").put("u", 3, 30);
      catchUp(copy);

      copy.apply(ddl);

      assertThat(copy.rows("SELECT id, a FROM u")).containsExactly("3|30");
      assertThat(copy.gaps("u")).isEmpty();
    }
  }

  @OnEachServer
  void aTruncateUnderTheNewNameFlagsTheOldRows(Server server) {
    try (Copy copy = new Copy(server).withRules(SOFT)) {
      List<KafkaRecord> ddl = renameCopiedTable(copy);
      source.truncate("u").put("u", 3, 30);
      catchUp(copy);

      copy.apply(ddl);

      assertThat(copy.rows(LIVE)).containsExactly("3|30");
      assertThat(copy.rows(DELETED)).containsExactly("1|10", "2|20");
    }
  }

  @OnEachServer
  void aSoftDeleteUnderTheNewNameKeepsTheRowsValues(Server server) {
    try (Copy copy = new Copy(server).withRules(SOFT)) {
      List<KafkaRecord> ddl = renameCopiedTable(copy);
      source.put("u", 3, 30).delete("u", 1);
      catchUp(copy);

      copy.apply(ddl);

      assertThat(copy.rows(LIVE)).containsExactly("2|20", "3|30");
      assertThat(copy.rows(DELETED)).containsExactly("1|10");
    }
  }

  @OnEachServer
  void aRowThatWasTruncatedUnderTheOldNameDoesNotComeBack(Server server) {
    try (Copy copy = new Copy(server)) {
      List<KafkaRecord> old = source.create("t", "a").put("t", 1, 10).take();
      old.forEach(copy::apply);
      source.truncate("t").put("t", 2, 20);
      catchUp(copy);
      List<KafkaRecord> ddl = source.renameTable("t", "u").take();
      source.put("u", 3, 30);
      catchUp(copy);
      copy.apply(ddl);

      old.forEach(copy::apply);

      assertThat(copy.rows("SELECT id, a FROM u")).containsExactly("2|20", "3|30");
    }
  }

  @OnEachServer
  void aRowThatWasErasedUnderTheNewNameIsNotMovedIn(Server server) {
    try (Copy copy = new Copy(server)) {
      List<KafkaRecord> ddl = renameCopiedTable(copy);
      source.put("u", 3, 30).delete("u", 1);
      catchUp(copy);
      copy.engine().rows().erase("u", Map.of("id", "1"));

      copy.apply(ddl);

      assertThat(copy.rows("SELECT id, a FROM u")).containsExactly("2|20", "3|30");
    }
  }

  @OnEachServer
  void rowsThatALaterTableOfTheOldNameRemovedLeaveAMark(Server server) {
    try (Copy copy = new Copy(server)) {
      List<KafkaRecord> ddl = renameCopiedTable(copy);
      List<KafkaRecord> create = source.create("t", "a").take();
      source.put("t", 1, 40).delete("t", 1).put("u", 3, 30);
      catchUp(copy);

      copy.apply(ddl);
      copy.apply(create);

      assertThat(copy.rows("SELECT id, a FROM u")).containsExactly("2|20", "3|30");
      assertThat(copy.gaps("u")).containsExactly(Gap.Kind.SCHEMA_CHANGE);
    }
  }

  @OnEachServer
  void anErasureTakesTheRecordsThatWereSetAsideUnderTheOldName(Server server) {
    try (Copy copy = new Copy(server)) {
      source.create("t", "a").put("t", 1, 10);
      catchUp(copy);
      copy.database.execute("ALTER TABLE t ADD CONSTRAINT positive CHECK (a > 0)");
      source.put("t", 1, -1).renameTable("t", "u").create("t", "a").put("t", 2, 20);
      catchUp(copy);
      copy.database.execute("ALTER TABLE t ADD CONSTRAINT small CHECK (a < 50)");
      source.put("t", 1, 99);
      catchUp(copy);
      assertThat(copy.rejected()).hasSize(2);
      copy.retrying();

      copy.engine().rows().erase("u", Map.of("id", "1"));

      assertThat(copy.rejected())
          .singleElement()
          .satisfies(record -> assertThat(record.rejection().message()).contains("small"));
    }
  }

  @OnEachServer
  void aRefusedRecordNeitherHoldsUpItsTablesRenameNorOutlivesAnErasure(Server server) {
    try (Copy copy = new Copy(server)) {
      copy.retrying();
      source.create("t", "a").put("t", 1, 10);
      catchUp(copy);
      copy.database.execute("ALTER TABLE t ADD CHECK (a > 0)");
      List<KafkaRecord> refused = source.put("t", 1, -1).take();
      copy.apply(refused);
      copy.apply(source.renameTable("t", "u").take());
      assertThat(copy.rejected()).hasSize(1);

      copy.engine().rows().erase("u", Map.of("id", "1"));
      copy.apply(refused);

      assertThat(copy.rejected()).isEmpty();
      assertThat(copy.rows("SELECT id FROM u")).isEmpty();
    }
  }
}
