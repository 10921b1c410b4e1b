package io.tailrace.decode.dms;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.file.Lake;
import io.tailrace.engine.Report;
import io.tailrace.model.Outcome;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

/** The ways in which DMS files commonly go wrong, on every database. */
class DmsFaultsTest {
  private static final String LOAD = "shop/items/LOAD00000001.csv";
  private static final String FIRST = "shop/items/20260301-080100000.csv";
  private static final String SECOND = "shop/items/20260301-080200000.csv";
  private static final String TIME = "2026-03-01 08:00:00.123456";

  @TempDir Path folder;

  @OnEachServer
  void changesWithOneTimestampApplyInTheOrderOfTheirLines(Server server) {
    try (Lake lake = new Lake(server, folder, Lake.ITEMS)) {
      Path file =
          lake.write(FIRST, "I," + TIME + ",1,a", "U," + TIME + ",1,b", "U," + TIME + ",1,c");
      lake.apply(file, file);
      assertThat(lake.items()).containsExactly("1|c");
    }
  }

  @OnEachServer
  void aBeforeImageMovesTheRow(Server server) {
    try (Lake lake = new Lake(server, folder, Lake.ITEMS)) {
      lake.apply(FIRST, "Op,id,note,BI_id", "I,1,a,", "U,2,a,1");
      lake.apply(LOAD, "1,old");
      assertThat(lake.items()).containsExactly("2|a");
      assertThat(lake.db.columns("items")).containsExactly("id", "note");
    }
  }

  @OnEachServer
  void aDeleteNeedsOnlyItsKey(Server server) {
    String soft = Lake.items("mode: soft_delete").replace("items", "kept");
    try (Lake lake = new Lake(server, folder, Lake.ITEMS, soft)) {
      lake.apply(FIRST, "I,1,a", "I,2,b", "D,1,");
      lake.apply(FIRST.replace("items", "kept"), "I,1,a", "D,1,");
      assertThat(lake.items()).containsExactly("2|b");
      assertThat(lake.rows("SELECT id, note FROM kept")).containsExactly("1|a");
    }
  }

  @OnEachServer
  void aRaggedLineIsSetAsideAndStaysSo(Server server) {
    try (Lake lake = new Lake(server, folder, Lake.ITEMS)) {
      lake.apply(LOAD, "id,note", "1,a", "2,b,c", "3", "4,d");
      lake.apply(FIRST, "I,5,e", "I,6,f,", "I,7", "I,8,h");
      lake.replayWith(Lake.ITEMS);
      assertThat(lake.items()).containsExactly("1|a", "4|d", "5|e", "8|h");
      assertThat(lake.reasons())
          .hasSize(4)
          .anyMatch(why -> why.contains("line 3: it has 3 fields where its header has 2"));
    }
  }

  @OnEachServer
  void aLateLoadNeitherOverwritesNorRevives(Server server) {
    try (Lake lake = new Lake(server, folder, Lake.ITEMS)) {
      lake.apply(SECOND, "U," + TIME + ",1,newest", "D," + TIME + ",2,");
      lake.apply(FIRST, "U," + TIME + ",1,newer", "U," + TIME + ",2,newer");
      String later = "2030-01-01 00:00:00.000000";
      lake.apply(LOAD, later + ",1,old", later + ",2,old", later + ",3,old");
      assertThat(lake.items()).containsExactly("1|newest", "3|old");
    }
  }

  @OnEachServer
  void aKeylessTableTakesEachLineOnce(Server server) {
    try (Lake lake = new Lake(server, folder, Lake.ITEMS.replace("[id]", "[]"))) {
      Path load = lake.write(LOAD, "1,x", "1,x", "2,");
      Path changes = lake.write(FIRST, "I,1,x", "D,1,x", "D,2,");
      lake.apply(
          load, changes, load, changes, lake.write("copy/" + FIRST, "I,1,x", "D,1,x", "D,2,"));
      assertThat(lake.items()).containsExactly("1|x", "1|x");
    }
  }

  @OnEachServer
  void anAdoptedTableGivesTheKeyColumnsAndTypes(Server server) {
    try (Lake lake = new Lake(server, folder, "{source: shop.items, destination: items}")) {
      lake.db.execute("CREATE TABLE items (id int PRIMARY KEY, note varchar(9), born date)");
      lake.apply(LOAD, "1,007,2026-03-01", "2,NULL,NULL");
      assertThat(lake.rows("SELECT id, note, born FROM items ORDER BY id"))
          .containsExactly("1|007|2026-03-01", "2|NULL|null");
    }
  }

  @OnEachServer
  void aFileWithoutARuleIsKeptOnceAndReplayedInItsPlace(Server server) {
    try (Lake lake = new Lake(server, folder)) {
      lake.apply(SECOND, "U,1,b");
      lake.apply(LOAD, "1,a", "2,a");
      assertThat(lake.db.tables()).isEmpty();
      assertThat(lake.reasons())
          .hasSize(2)
          .allMatch(why -> why.contains("  - source: shop.items\n    key: ["));

      lake.write(LOAD, "no longer the same");
      lake.replayWith(Lake.ITEMS);
      assertThat(lake.items()).containsExactly("1|b", "2|a");
      assertThat(lake.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void aLineOfEmptyFieldsIsSetAsideAndABlankLineIsNoRecord(Server server) {
    try (Lake lake = new Lake(server, folder, Lake.ITEMS)) {
      Report report = lake.apply(LOAD, "1,a", "", ",", "  ", "2,b");
      report.add(lake.apply(FIRST, "Op,id,note", ",,", "I,3,c", ""));
      report.add(lake.apply(SECOND, ",,"));
      lake.replayWith(Lake.ITEMS);

      assertThat(lake.items()).containsExactly("1|a", "2|b", "3|c");
      assertThat(lake.rejected()).hasSize(3);
      assertThat(report.records()).isEqualTo(6);
    }
  }

  @OnEachServer
  void aRowWhoseKeyIsBlankTextArrives(Server server) {
    try (Lake lake = new Lake(server, folder, Lake.ITEMS.replace("id: int", "id: text"))) {
      lake.apply(LOAD, "a,x", "\"\",");
      assertThat(lake.items()).containsExactly("|null", "a|x");
    }
  }

  @OnEachServer
  void aSpreadsheetsEmptyRowsAreCounted(Server server) {
    try (Lake lake = new Lake(server, folder, Lake.ITEMS)) {
      Report report = lake.apply("shop.items.csv", "id,note", "1,a", ",", " , ", "");

      assertThat(lake.items()).containsExactly("1|a");
      assertThat(report.records(Outcome.HOUSEKEEPING)).isEqualTo(2);
      assertThat(lake.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void rowsBelowManyBlankLinesAreNotLost(Server server) {
    try (Lake lake = new Lake(server, folder, Lake.ITEMS)) {
      lake.apply(LOAD, " \n".repeat(25) + "1,a");
      assertThat(lake.reasons()).singleElement().asString().contains("no values");
    }
  }
}
