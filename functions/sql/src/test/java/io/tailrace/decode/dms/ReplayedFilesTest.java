package io.tailrace.decode.dms;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.file.Lake;
import io.tailrace.model.Gap;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that waited for a rule, and are replayed after newer ones have been applied. */
class ReplayedFilesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"%s/shop.items.csv", "shop/items/%s.csv"})
  void aPlainFileKeepsThePlaceOfItsArrival(String name) throws IOException {
    try (Lake lake = new Lake(Server.POSTGRES, folder)) {
      Path monday = lake.write(name.formatted("monday"), "id,note", "1,mon", "2,mon", "3,mon");
      Path tuesday = lake.write(name.formatted("tuesday"), "id,note", "1,tue", "2,tue");
      Path wednesday = lake.write(name.formatted("wednesday"), "id,note", "1,wed");
      lake.apply(
          Lake.storedAt("2026-03-01T10:00:00Z", monday),
          Lake.storedAt("2026-03-01T09:00:00Z", tuesday));
      lake.restartWith(Lake.ITEMS);
      lake.apply(Lake.storedAt("2026-03-01T08:00:00Z", wednesday));

      lake.replayWith(Lake.ITEMS);
      assertThat(lake.items()).containsExactly("1|wed", "2|tue", "3|mon");
      lake.apply(monday);
      assertThat(lake.items()).containsExactly("1|wed", "2|tue", "3|mon");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void changesFromBeforeAReloadThatPassedForTheFirstLoadMarkTheTable(boolean reloaded)
      throws IOException {
    try (Lake lake = new Lake(Server.POSTGRES, folder)) {
      Path changes = lake.write("shop/items/20260301-080100000.csv", "U,1,paid");
      lake.apply(Lake.storedAt("2026-03-01T08:01:00Z", changes));
      if (reloaded) {
        Files.delete(changes);
      }
      lake.restartWith(Lake.ITEMS);
      Path load = lake.write("shop/items/LOAD00000001.csv", "1,sent");
      lake.apply(Lake.storedAt("2026-03-01T10:00:00Z", load));

      lake.replayWith(Lake.ITEMS);
      assertThat(lake.items()).containsExactly("1|paid");
      assertThat(lake.marks().contains(Gap.Kind.NEW_SNAPSHOT)).isEqualTo(reloaded);
    }
  }
}
