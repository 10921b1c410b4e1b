package io.tailrace.decode.dms;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.file.Lake;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceFoldersTest {
  private static final String LOAD = "/shop/items/LOAD00000001.csv";
  private static final String FIRST = "/shop/items/20260301-080100000.csv";
  private static final String SECOND = "/shop/items/20260301-080200000.csv";

  @TempDir Path folder;

  private Lake lake(String... rules) {
    return new Lake(Server.POSTGRES, folder, rules);
  }

  @Test
  void aSecondFolderWaitsForARuleThatNamesIt() {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply("east" + LOAD, "1,east");
      lake.apply("west" + LOAD, "1,west");
      lake.apply("west" + FIRST, "I,2,west");
      lake.apply("west/cdc/CDC_TXN-20260301080300000.csv", "I,items,shop,3,west");
      lake.apply("east/cdc/CDC_TXN-20260301080300000.csv", "I,items,shop,4,east");
      lake.replayWith(Lake.ITEMS);
      assertThat(lake.reasons())
          .hasSize(3)
          .allMatch(why -> why.contains("source: \"west.shop.items\""));

      lake.replayWith(
          Lake.items("destination: western").replace("shop.", "west.shop."), Lake.ITEMS);
      assertThat(lake.items()).containsExactly("1|east", "4|east");
      assertThat(lake.rows("SELECT id, note FROM western ORDER BY id"))
          .containsExactly("1|west", "2|west", "3|west");
    }
  }

  @Test
  void anOriginTellsMergedFoldersApart() {
    try (Lake lake = lake(Lake.items("destination: items, origin: '{server}'"))) {
      lake.apply("east" + LOAD, "1,a", "2,a");
      lake.apply("west" + LOAD, "1,b", "2,b");
      lake.apply("east" + FIRST, "D,2,");
      assertThat(lake.rows("SELECT _tailrace_origin, id FROM items"))
          .containsExactlyInAnyOrder("east|1", "west|1", "west|2");
    }
  }

  @Test
  void equalLoadsDoNotMakeTwoFoldersOneSource() {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply(lake.write("east" + LOAD, "1,a"), lake.write("west" + LOAD, "1,a"));
      lake.apply(lake.write("east" + FIRST, "U,1,east"), lake.write("west" + SECOND, "U,1,west"));
      assertThat(lake.items()).containsExactly("1|east");
      assertThat(lake.rejected()).hasSize(1);
    }
  }

  @Test
  void aCopiedOrMovedFolderGoesOn() throws IOException {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply(lake.write("one" + LOAD, "1,a", "2,a"), lake.write("one" + FIRST, "U,1,b"));
      FileUtils.copyDirectory(folder.resolve("one").toFile(), folder.resolve("two").toFile());
      lake.apply(folder.resolve("two" + LOAD), lake.write("two" + SECOND, "U,2,c"));
      Files.move(folder.resolve("two"), folder.resolve("three"));
      lake.apply(
          folder.resolve("three" + LOAD),
          lake.write("three/shop/items/20260301-080300000.csv", "I,3,d"));
      assertThat(lake.items()).containsExactly("1|b", "2|c", "3|d");
      assertThat(lake.rejected()).isEmpty();
      assertThat(lake.marks()).isEmpty();
    }
  }

  @Test
  void aTableWithNoRecordOfItsFolderKeepsTheOneInItsLoadHistory() {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply("east" + LOAD, "1,a");
      lake.db.execute("DELETE FROM tailrace_checkpoints WHERE name LIKE 'dms-folder%'");
      lake.apply("west" + SECOND, "U,1,west");
      lake.apply("east" + FIRST, "U,1,east");
      assertThat(lake.items()).containsExactly("1|east");
      assertThat(lake.rejected()).hasSize(1);
    }
  }
}
