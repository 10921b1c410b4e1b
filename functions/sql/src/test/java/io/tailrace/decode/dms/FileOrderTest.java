package io.tailrace.decode.dms;

import static io.tailrace.decode.file.Lake.storedAt;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.file.Lake;
import io.tailrace.engine.Report;
import io.tailrace.model.Gap;
import io.tailrace.model.Outcome;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which file wins: sequences, reloads and files that are written again. */
class FileOrderTest {
  @TempDir Path folder;

  private static String load(int number) {
    return "shop/items/LOAD%08X.csv".formatted(number);
  }

  private static String changesAt(int hour) {
    return "shop/items/20260301-%02d0000000.csv".formatted(hour);
  }

  private static String at(int hour) {
    return "2026-03-01T%02d:00:01Z".formatted(hour);
  }

  private static String committed(int hour, int counter) {
    return "20260301%02d000000%019d".formatted(hour, counter);
  }

  private Lake lake() {
    return new Lake(Server.POSTGRES, folder, Lake.ITEMS);
  }

  @Test
  void theSequenceOutranksTheFileNameAndItsCounterMayRestart() {
    try (Lake lake = lake()) {
      lake.apply(changesAt(9), "U,1,new," + committed(8, 1));
      lake.apply(changesAt(10), "U,1,repeated," + committed(7, 900));
      assertThat(lake.items()).containsExactly("1|new");
    }
  }

  @Test
  void aBacklogWithSequencesFollowsEarlierFilesWithout() {
    try (Lake lake = lake()) {
      Path earlier = lake.write(changesAt(9), "U,1,old");
      Path backlog = lake.write(changesAt(10), "U,1,new," + committed(8, 1));
      lake.apply(earlier, backlog, earlier);
      assertThat(lake.items()).containsExactly("1|new");
    }
  }

  @Test
  void aCorrectedChangeFileWinsOverItsOldSelf() throws IOException {
    try (Lake lake = lake()) {
      lake.apply(storedAt(at(9), lake.write(changesAt(9), "I,2,b", "I,1,wrong")));
      lake.apply(storedAt(at(10), lake.write(changesAt(9), "I,1,right")));
      assertThat(lake.items()).containsExactly("1|right", "2|b");
    }
  }

  @OnEachServer
  void aReloadReplacesOlderRowsAndLosesToLaterChanges(Server server) throws IOException {
    try (Lake lake = new Lake(server, folder, Lake.ITEMS)) {
      lake.apply(storedAt(at(8), lake.write(load(1), "1,a", "2,a", "3,a")));
      Path older = storedAt(at(9), lake.write(changesAt(9), "U,1,b," + committed(9, 1)));
      lake.apply(older);
      older = Files.move(older, lake.write("copy/" + changesAt(9)), REPLACE_EXISTING);
      Path reload = storedAt(at(11), lake.write(load(1), "1,c", "3,c"));
      // Committed before the load was stored, and held back until after it.
      lake.apply(storedAt(at(12), lake.write(changesAt(12), "U,3,d," + committed(10, 1))));

      lake.apply(reload, older, reload);
      lake.apply(storedAt(at(10), lake.write(changesAt(10), "U,2,late," + committed(9, 2))));
      assertThat(lake.items()).containsExactly("1|c", "3|d");
    }
  }

  @Test
  void everyFileOfAReloadBelongsToItInAnyOrder() throws IOException {
    try (Lake lake = lake()) {
      lake.apply(
          storedAt(at(7), lake.write(load(1), "1,a", "9,gone")),
          storedAt(at(7), lake.write(load(2), "2,same")),
          storedAt(at(8), lake.write(changesAt(8), "U,2,drifted", "I,3,drifted")));
      Files.delete(folder.resolve(changesAt(8)));
      Path changed = storedAt(at(9), lake.write(load(1), "1,b"));
      Path unchanged = storedAt(at(10), lake.write(load(2), "2,same"));
      Path added = storedAt(at(11), lake.write(load(3), "3,b"));

      lake.apply(added, changed, unchanged, changed, added);
      assertThat(lake.items()).containsExactly("1|b", "2|same", "3|b");
      assertThat(lake.marks()).isEmpty();
    }
  }

  @Test
  void aReloadRemovesNothingWhileFilesOfTheLastLoadRemain() throws IOException {
    try (Lake lake = lake()) {
      lake.apply(
          storedAt(at(7), lake.write(load(1), "1,a")), storedAt(at(7), lake.write(load(2), "2,a")));
      lake.apply(storedAt(at(9), lake.write(load(1), "1,b")));
      assertThat(lake.items()).containsExactly("1|b", "2|a");
      assertThat(lake.marks()).containsExactly(Gap.Kind.NEW_SNAPSHOT);
    }
  }

  @Test
  void aReloadRemovesNothingWhileOlderChangesRemain() throws IOException {
    try (Lake lake = lake()) {
      lake.apply(
          storedAt(at(7), lake.write(load(1), "1,a")),
          storedAt(at(8), lake.write(changesAt(8), "I,2,a")),
          storedAt(at(10), lake.write(changesAt(10), "I,3,a")));
      lake.apply(storedAt(at(9), lake.write(load(1), "1,b")));
      assertThat(lake.items()).containsExactly("1|b", "2|a", "3|a");
    }
  }

  @Test
  void correctedLinesUnderANewNumberJoinTheirLoad() throws IOException {
    try (Lake lake = lake()) {
      lake.apply(
          storedAt(at(7), lake.write(load(1), "id,note", "1,a,b", "2,a,b")),
          storedAt(at(8), lake.write(changesAt(8), "U,2,newer")));
      assertThat(lake.reasons()).hasSize(2);
      lake.apply(storedAt(at(9), lake.write(load(255), "1,ab", "2,ab")));
      assertThat(lake.items()).containsExactly("1|ab", "2|newer");
    }
  }

  @OnEachServer
  void loadFilesCorrectedInPlaceStayBelowTheirChanges(Server server) throws IOException {
    try (Lake lake = new Lake(server, folder, Lake.ITEMS)) {
      lake.apply(
          storedAt(at(7), lake.write(load(1), "1,wrong", "2,old", "3,old")),
          storedAt(at(7), lake.write(load(2), "4,wrong", "5,old")),
          storedAt(at(8), lake.write(changesAt(8), "U,2,new", "D,3,", "U,5,new")));
      lake.apply(storedAt(at(9), lake.write(load(2), "4,right", "5,old")));
      lake.apply(storedAt(at(10), lake.write(load(1), "1,right", "2,old", "3,old")));
      assertThat(lake.items()).containsExactly("1|right", "2|new", "4|right", "5|new");
      assertThat(lake.marks()).containsExactly(Gap.Kind.NEW_SNAPSHOT);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"1 2", "2 1", "2 1 2 1"})
  void aReloadWhoseFirstFileIsUnchangedReplacesTheTable(String order) throws IOException {
    try (Lake lake = lake()) {
      lake.apply(
          storedAt(at(7), lake.write(load(1), "1,a")),
          storedAt(at(7), lake.write(load(2), "2,a", "3,a")),
          storedAt(at(8), lake.write(changesAt(8), "U,1,b", "I,4,b")));
      Files.delete(folder.resolve(changesAt(8)));
      storedAt(at(9), lake.write(load(1), "1,a"));
      storedAt(at(10), lake.write(load(2), "2,c"));
      for (String number : order.split(" ", -1)) {
        lake.apply(folder.resolve(load(Integer.parseInt(number))));
      }
      assertThat(lake.items()).containsExactly("1|a", "2|c");
      assertThat(lake.marks()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rename: {note: remark}",
        "mask: {note: redact}",
        "exclude_columns: [note]",
        "where: {id: [1, 2]}"
      })
  void aReloadIsRecognisedUnderAnyRule(String rule) throws IOException {
    try (Lake lake = new Lake(Server.POSTGRES, folder, Lake.items(rule))) {
      lake.apply(storedAt(at(7), lake.write(load(1), "1,a", "2,a")));
      lake.apply(storedAt(at(9), lake.write(load(1), "2,b")));
      assertThat(lake.rows("SELECT id FROM items")).containsExactly("2");
    }
  }

  @Test
  void aTableThatWasEmptyAtFirstCanBeReloaded() throws IOException {
    try (Lake lake = lake()) {
      lake.apply(storedAt(at(8), lake.write(changesAt(8), "I,1,a", "I,2,a")));
      Files.delete(folder.resolve(changesAt(8)));
      lake.apply(storedAt(at(9), lake.write(load(1), "1,b")));
      assertThat(lake.items()).containsExactly("1|b");
    }
  }

  @OnEachServer
  void aPlainFileThatComesAgainKeepsItsPlace(Server server) throws IOException {
    try (Lake lake = new Lake(server, folder, Lake.ITEMS)) {
      Path monday =
          storedAt(at(9), lake.write("monday/shop.items.csv", "id,note", "1,a", "2,a", "3,a"));
      Path tuesday =
          storedAt(at(8), lake.write("tuesday/shop.items.csv", "Op,id,note", "U,1,b", "D,2,"));
      lake.apply(monday, tuesday, lake.write(changesAt(8), "U,3,c"));
      Report again = lake.apply(storedAt(at(11), monday));
      assertThat(again.records(Outcome.STALE)).isEqualTo(3);
      assertThat(lake.items()).containsExactly("1|b", "3|c");

      lake.db.execute("DROP TABLE items");
      lake.restartWith(Lake.ITEMS);
      lake.apply(monday, tuesday);
      assertThat(lake.items()).containsExactly("1|b", "3|a");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "shop.items.csv | id,note | 1,a | 1,b",
        "shop.items.jsonl | {\"id\":0} | {\"id\":1} | {\"id\":2}",
        "shop/items/20260301-080000000.csv | I,0,a | I,1,a | I,1,b"
      })
  void aRewrittenFileMarksAKeylessTable(String name, String first, String old, String corrected) {
    try (Lake lake = new Lake(Server.POSTGRES, folder, Lake.ITEMS.replace("[id]", "[]"))) {
      lake.apply(name, first, old);
      lake.apply(name, first, old);
      assertThat(lake.marks()).isEmpty();
      lake.apply(name, first, corrected);
      assertThat(lake.marks()).containsExactly(Gap.Kind.NEW_SNAPSHOT);
    }
  }

  @Test
  void aPlainFileThatIsChangedBackIsNew() throws IOException {
    try (Lake lake = lake()) {
      int hour = 7;
      for (String note : new String[] {"a", "b", "a"}) {
        lake.apply(storedAt(at(hour++), lake.write("shop.items.csv", "id,note", "1," + note)));
        assertThat(lake.items()).containsExactly("1|" + note);
      }
    }
  }

  @Test
  void everyLineHasOneOutcome() throws IOException {
    try (Lake lake =
        new Lake(Server.POSTGRES, folder, Lake.ITEMS, "{source: shop.left, exclude: true}")) {
      Report transactions =
          lake.apply(
              "cdc/CDC_TXN-20260301080100123.csv",
              "I,items,shop,9,a",
              "",
              "I,left,shop,1",
              "I,left,shop,2",
              "I,awsdms_status,,1",
              "broken");
      assertThat(Stream.of(Outcome.values()).map(transactions::records))
          .containsExactly(1L, 0L, 2L, 1L, 1L);
      assertThat(lake.apply("shop/left/LOAD00000001.csv", "1", "2").records(Outcome.LEFT_OUT))
          .isEqualTo(1);

      lake.apply(storedAt(at(9), lake.write(load(1), "1,b")));
      Report superseded = lake.apply(storedAt(at(7), lake.write(load(1), "id,note", "1,a", "2,a")));
      assertThat(superseded.records(Outcome.STALE)).isEqualTo(superseded.records()).isEqualTo(2);
    }
  }

  @Test
  void aCopiedReloadIsPlacedByItsTimestamps() {
    try (Lake lake = lake()) {
      lake.apply(load(1), "1,a", "2,a");
      lake.apply(changesAt(9), "U,1,older");
      lake.apply(changesAt(11), "U,2,later");
      lake.apply(load(1), "2026-03-01 10:00:00.000000,1,b", "2026-03-01 10:00:00.000000,2,b");
      assertThat(lake.items()).containsExactly("1|b", "2|later");
    }
  }

  @Test
  void aCopiedReloadWithoutTimestampsFollowsWhatWasApplied() {
    try (Lake lake = new Lake(Server.POSTGRES, folder, Lake.items("dms: {merge_folders: true}"))) {
      Path first = lake.write("first/" + load(1), "1,a", "2,a");
      Path older = lake.write(changesAt(9), "U,1,older");
      lake.apply(first, older, lake.write("second/" + load(1), "1,b", "2,b"));
      lake.apply(lake.write(changesAt(10), "U,2,later"), older, first);
      assertThat(lake.items()).containsExactly("1|b", "2|later");
    }
  }

  @Test
  void aLoadThatIsOnlyStoredAgainIsNoReload() throws IOException {
    try (Lake lake = lake()) {
      Path load = storedAt(at(8), lake.write(load(1), "1,a"));
      lake.apply(load, storedAt(at(9), lake.write(changesAt(9), "U,1,b")));
      lake.apply(storedAt(at(10), load), lake.write("copy/" + load(1), Files.readAllBytes(load)));
      assertThat(lake.items()).containsExactly("1|b");
    }
  }
}
