package io.tailrace.decode.dms;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.file.Lake;
import io.tailrace.testing.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which field is which, under each of the settings that DMS offers. */
class LayoutTest {
  private static final String LOAD = "shop/items/LOAD00000001.csv";
  private static final String CHANGES = "shop/items/20260301-080100000.csv";
  private static final String TIME = "2026-03-01 08:00:00.123456";

  @TempDir Path folder;

  private static String sequence(int counter) {
    return "2026030108000012%019d".formatted(counter);
  }

  private static String filled(String text) {
    return text.replace("TIME", TIME).replace("SEQ", sequence(1));
  }

  private Lake lake(String... rules) {
    return new Lake(Server.POSTGRES, folder, rules);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1,a",
        "I,1,a",
        "TIME,1,a",
        "I,TIME,1,a,,",
        "note,ID\na,1",
        "Op,ts,id,note,seq,BI_id\nI,TIME,1,a,,",
      })
  void aLoadGivesTheSameRow(String content) {
    assertOneRow(LOAD, content);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1,a",
        "U,TIME,1,a",
        "I,7,a,SEQ,\nU,1,a,SEQ,7",
        "I,TIME,7,b,SEQ,,\nU,TIME,1,a,SEQ,7,b",
        "Op,_dms_time,id,note,position\nU,TIME,1,a,SEQ",
      })
  void changesGiveTheSameRow(String content) {
    assertOneRow(CHANGES, content);
  }

  private void assertOneRow(String name, String content) {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply(name, filled(content));
      assertThat(lake.reasons()).isEmpty();
      assertThat(lake.items()).containsExactly("1|a");
      assertThat(lake.db.columns("items")).containsExactlyInAnyOrder("id", "note");
    }
  }

  @Test
  void aTablesOwnValuesAreNotTakenForThoseOfDms() {
    try (Lake lake =
        lake(
            "{source: grades, key: [id], columns: {grade: text, id: int}}",
            "{source: visits, key: [id], columns: {at: timestamp, id: int}}",
            "{source: named, key: [id]}",
            "{source: tongues, key: [id], columns: {id: text, name: text}}")) {
      lake.apply("s/grades/LOAD00000001.csv", "I,1");
      lake.apply("s/visits/LOAD00000001.csv", TIME + ",1");
      lake.apply("s/visits/20260301-080100000.csv", "I," + TIME + ",2020-01-01 00:00:00,2");
      lake.apply("s/named/LOAD00000001.csv", "created,id", TIME + ",007");
      lake.apply("s/tongues/LOAD00000001.csv", "id,Indonesian");
      assertThat(lake.rows("SELECT grade, id FROM grades")).containsExactly("I|1");
      assertThat(lake.rows("SELECT at, id FROM visits ORDER BY id"))
          .containsExactly(TIME + "|1", "2020-01-01 00:00:00|2");
      assertThat(lake.rows("SELECT created, id FROM named")).containsExactly(TIME + "|007");
      assertThat(lake.rows("SELECT id, name FROM tongues")).containsExactly("id|Indonesian");
    }
  }

  @Test
  void aHeaderIsKnownByItsKeyAfterOtherColumnsChanged() {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply(LOAD, "id,remark", "1,a");
      assertThat(lake.rows("SELECT id, remark FROM items")).containsExactly("1|a");
    }
  }

  @Test
  void aFieldThatMayBeANewColumnOrAnOldKeyWaitsForARule() {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply(CHANGES, "I,1,a,", "U,2,a,1");
      assertThat(lake.items()).containsExactly("1|a");
      assertThat(lake.reasons()).singleElement().asString().contains("before_image_prefix: BI_");

      lake.replayWith(Lake.items("dms: {before_image_prefix: BI_}"));
      assertThat(lake.items()).containsExactly("2|a");
    }
  }

  @Test
  void aFileFromBeforeAColumnWasAddedWaitsForItsColumns() {
    String rule = "{source: shop.items, key: [id], columns: {id: text, note: text, size: text}%s}";
    try (Lake lake = lake(rule.formatted(""))) {
      lake.apply(CHANGES, filled("I,TIME,1,a"));
      assertThat(lake.reasons()).singleElement().asString().contains("other_columns");

      lake.replayWith(rule.formatted(", dms: {other_columns: [[id, note]]}"));
      lake.apply("shop/items/20260301-080200000.csv", "I,2,b", "I,3,c,XL");
      assertThat(lake.rows("SELECT id, note, size FROM items ORDER BY id"))
          .containsExactly("1|a|null", "2|b|null", "3|c|XL");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"2026-03-01T08:00:00.1", "01/03/2026 08:00", "1 Mar 2026 8:00 AM"})
  void aRespelledTimestampIsNamedAndShiftsNoColumn(String time) {
    try (Lake lake = lake("{source: shop.items, key: [id], columns: {id: text, note: text}}")) {
      lake.apply(LOAD, "I," + time + ",1,");
      assertThat(lake.reasons()).singleElement().asString().contains("not spelled as DMS");
      assertThat(lake.db.tables()).isEmpty();
    }
  }

  @Test
  void aTitleHoldsBackOnlyItself() {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply(LOAD, "Items,,,", filled("I,TIME,1,a"), filled("I,TIME,2,b"));
      assertThat(lake.items()).containsExactly("1|a", "2|b");
      assertThat(lake.reasons()).singleElement().asString().contains("line 1");
    }
  }

  @Test
  void aValueOfTheWrongTypeIsKeptWithoutShowingInTheMessage() {
    String rule = "{source: shop.items, key: [id], columns: {id: int, note: %s}}";
    try (Lake lake = lake(rule.formatted("int"))) {
      lake.apply(CHANGES, "I,1,secret", "I,2,hidden", "U,2,5");
      assertThat(lake.reasons())
          .hasSize(2)
          .allMatch(
              why ->
                  why.contains("column note")
                      && !why.contains("secret")
                      && !why.contains("hidden"));

      lake.replayWith(rule.formatted("text"));
      assertThat(lake.items()).containsExactly("1|secret", "2|5");
    }
  }

  @Test
  void markersAndDelimitersCanBeStated() {
    try (Lake lake =
        lake(Lake.items("dms: {delimiter: '|', null_value: '\\N', unsent_value: '?'}"))) {
      lake.apply(LOAD, "1|\\N", "2|", "3|\"\\N\"", "4|a,b");
      lake.apply(CHANGES, "U|4|?");
      assertThat(lake.items()).containsExactly("1|null", "2|", "3|\\N", "4|a,b");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {";", "\t", "|"})
  void theRuleThatIsShownForAnotherDelimiterReadsTheFile(String delimiter) {
    String note = ";\t|".replace(delimiter, "a");
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply(CHANGES, String.join(delimiter, "I", "1", note));
      String reason = lake.reasons().get(0);

      lake.replayWith(Lake.items(reason.substring(reason.indexOf("dms: {"))));
      assertThat(lake.items()).containsExactly("1|" + note);
    }
  }

  @Test
  void aNullMarkerThatNobodyStatedIsNoticedInTheFieldsOfDms() {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply(CHANGES, "Op,id,note,BI_id", "I,1,\\N,\\N", "I,2,,\\N");
      assertThat(lake.reasons()).singleElement().asString().contains("null_value: '\\N'");

      lake.replayWith(Lake.items("dms: {null_value: '\\N'}"));
      assertThat(lake.items()).containsExactly("1|null", "2|");
    }
  }

  @Test
  void aTransactionFileFeedsEachOfItsTables() {
    String parts = "{source: shop.parts, key: [b, a], columns: {a: int, b: int, cost: real}}";
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply(
          "cdc/CDC_TXN-20260301080100123.csv",
          filled("I,items,shop,TIME,1,a"),
          filled("I,parts,shop,TIME,1,2,+1.95000000e+01,SEQ,,"),
          filled("U,parts,shop,TIME,1,3,+1.95000000e+01,%s,1,2".formatted(sequence(2))),
          filled("U,items,shop,TIME,1,b"));
      assertThat(lake.items()).containsExactly("1|b");
      assertThat(lake.rejected()).hasSize(2);

      lake.replayWith(Lake.ITEMS, parts);
      assertThat(lake.rows("SELECT a, b, cost FROM parts")).containsExactly("1|3|19.5");
    }
  }

  @Test
  void mongoDocumentsNeedNoRule() {
    String document = "\"{\"\"size\"\":{\"\"cm\"\":%d}}\"";
    try (Lake lake = lake("{source: shop.flat, documents: table}")) {
      for (String table : new String[] {"whole", "flat"}) {
        lake.apply(
            LOAD.replace("items", table),
            "_id,_doc",
            "a," + document.formatted(1),
            "b," + document.formatted(2));
        lake.apply(CHANGES.replace("items", table), "Op,_id,_doc", "D,a,");
      }
      assertThat(lake.rows("SELECT _id, _doc->'size'->>'cm' FROM whole")).containsExactly("b|2");
      assertThat(lake.rows("SELECT _id, \"size.cm\" FROM flat")).containsExactly("b|2");
    }
  }
}
