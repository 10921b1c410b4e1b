package io.tailrace.decode.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.Gap;
import io.tailrace.testing.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The files of Kafka Connect's S3 sinks. */
class TopicFilesTest {
  @TempDir Path folder;

  private Lake lake(String... rules) {
    return new Lake(Server.POSTGRES, folder, rules);
  }

  private static String row(int id, String note) {
    return "{\"id\":%d,\"note\":\"%s\"}".formatted(id, note);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "topics/db.shop.items/partition=0/db.shop.items+0+%010d.json",
        "topics/db.shop.items/year=2026/month=03/day=%1$02d/db.shop.items+0+%1$010d.json",
        "db.shop.items-0-%d",
        "any/db.shop.items-0-%d.jsonl",
        "db.shop.items-0000000000-%020d.gz",
      })
  void aTopicGivesOneTableInTheOrderOfItsOffsets(String name) {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply(name.formatted(10), row(1, "new"));
      lake.apply(name.formatted(8), row(2, "old"), row(1, "old"));
      assertThat(lake.db.tables()).containsExactly("items");
      assertThat(lake.items()).containsExactly("1|new", "2|old");
      assertThat(lake.marks()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"sales-2026-10", "sales-2026-10-15", "sales-03-01", "sales-10-2026"})
  void aDateIsNoOffset(String name) {
    try (Lake lake = lake()) {
      lake.apply(name + ".jsonl", row(1, "a"));
      assertThat(lake.db.tables()).singleElement().asString().hasSameSizeAs(name);
    }
  }

  @Test
  void aFileOfKeysGivesTheKeyAndTheTombstones() {
    try (Lake lake = lake()) {
      Path keys =
          lake.write(
              "items+0+0000000000.keys.json",
              "{\"id\":1}",
              "{\"id\":2}",
              "{\"id\":1}",
              "{\"id\":2}");
      Path values =
          lake.write("items+0+0000000000.json", row(1, "a"), row(2, "a"), row(1, "b"), "null");
      lake.apply(keys, values, lake.write("items+0+0000000000.headers.json", "[]"));
      assertThat(lake.db.tables()).containsExactly("items");
      assertThat(lake.items()).containsExactly("1|b");
    }
  }

  @Test
  void valuesWaitForAFileOfKeysThatIsTooShort() {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.write("shop.items+0+0000000000.keys.json", "{\"id\":1}");
      lake.apply("shop.items+0+0000000000.json", row(1, "a"), row(2, "a"), "null");
      assertThat(lake.reasons()).singleElement().asString().contains("file of keys");

      lake.write("shop.items+0+0000000000.keys.json", "{\"id\":1}", "{\"id\":2}", "{\"id\":1}");
      lake.replayWith(Lake.ITEMS);
      assertThat(lake.items()).containsExactly("2|a");
      assertThat(lake.rejected()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFolderOfTombstonesRaisesAnAlarm(boolean rowsCameFirst) {
    try (Lake lake = lake(Lake.ITEMS)) {
      Path rows = lake.write("partition=0/shop.items+0+0000000000.json", row(1, "a"), row(2, "a"));
      Path keys = lake.write("tombstone/shop.items+0+0000000002.keys.json", "{\"id\":1}");
      lake.apply(rowsCameFirst ? new Path[] {rows, keys} : new Path[] {keys, rows});
      assertThat(lake.marks()).containsExactly(Gap.Kind.UNKNOWN_KEY);
    }
  }

  @Test
  void aTombstoneWithoutItsKeyMarksTheTableAlsoAtTheStartOfAFile() {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply("shop.items-0-0", row(1, "a"));
      lake.apply("shop.items-0-1.json", "null", "{\"id\":2,\"__deleted\":\"false\"}");
      assertThat(lake.marks()).isEmpty();
      lake.apply("shop.items-0-3.json", "null", row(3, "a"));
      assertThat(lake.marks()).containsExactly(Gap.Kind.UNKNOWN_KEY);
    }
  }

  @Test
  void keysWithoutValuesAreTombstonesInAnyFolder() {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply(
          lake.write("partition=0/shop.items+0+0000000000.json", row(1, "a")),
          lake.write("partition=0/shop.items+0+0000000000.keys.avro", ""));
      assertThat(lake.marks()).isEmpty();
      lake.apply("deleted/shop.items+0+0000000001.keys.json", "{\"id\":1}");
      assertThat(lake.marks()).containsExactly(Gap.Kind.UNKNOWN_KEY);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFileOfOnlyTombstonesMarksTheTable(boolean rowsCameFirst) {
    try (Lake lake = lake(Lake.ITEMS)) {
      Path rows = lake.write("shop.items-0-0.json", row(1, "a"));
      Path nulls = lake.write("shop.items-0-1.json", "null");
      lake.apply(rowsCameFirst ? new Path[] {rows, nulls} : new Path[] {nulls, rows});
      assertThat(lake.marks()).containsExactly(Gap.Kind.UNKNOWN_KEY);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'id':1,'__deleted':'true'}",
        "{'op':'d','before':{'id':1},'source':{'name':'db','db':'d','schema':'shop','table':'items'}}"
      })
  void aTombstoneThatIsCutOffFromItsDeleteMarksNothing(String delete) {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply("db.shop.items-0-0.json", row(1, "a"), delete.replace('\'', '"'));
      lake.apply("db.shop.items-0-2.json", "null");
      assertThat(lake.items()).isEmpty();
      assertThat(lake.marks()).isEmpty();
    }
  }

  @Test
  void recordsDealtOutByAFieldMarkTheirTable() {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply("note=a/shop.items+0+0000000000.json", row(1, "a"), row(2, "a"));
      assertThat(lake.marks()).isEmpty();
      lake.apply("note=b/shop.items+0+0000000001.json", row(2, "b"));
      assertThat(lake.marks()).containsExactly(Gap.Kind.UNKNOWN_KEY);
    }
  }

  @Test
  void aTopicThatStartsAgainMarksItsTable() {
    try (Lake lake = lake(Lake.ITEMS)) {
      Path first = lake.write("shop.items+0+0000000000.json", row(1, "a"));
      lake.apply(first, first);
      assertThat(lake.marks()).isEmpty();
      lake.apply("shop.items+0+0000000000.json", row(1, "b"));
      assertThat(lake.marks()).containsExactly(Gap.Kind.NEW_SNAPSHOT);
    }
  }

  @Test
  void anotherFormatIsRefused() {
    try (Lake lake = lake("{source: '*', key: []}")) {
      lake.apply("items-0-0", "eyJpZCI6MX0=", "eyJpZCI6Mn0=");
      assertThat(lake.db.tables()).isEmpty();
      assertThat(lake.reasons()).singleElement().asString().contains("S3 sink");
    }
  }
}
