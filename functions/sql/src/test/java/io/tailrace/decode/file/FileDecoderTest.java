package io.tailrace.decode.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.engine.RejectedRecord;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileDecoderTest {
  private static final String CLEAN = "id,note\n1,\"é, \"\"a\"\"\"\n2,\n";

  @TempDir Path folder;

  private Lake lake(String... rules) {
    return new Lake(Server.POSTGRES, folder, rules);
  }

  private static String numbered(int rows, String note) {
    return IntStream.range(0, rows).mapToObj(id -> id + "," + note).collect(joining("\n"));
  }

  static Stream<Arguments> spellings() throws IOException {
    return Stream.of(
        Arguments.of("items.csv", ("\ufeff" + CLEAN.replace("\n", "\r\n\r\n")).getBytes(UTF_8)),
        Arguments.of("items.CSV", CLEAN.getBytes(UTF_16)),
        Arguments.of("items.csv", Lake.gzip(CLEAN.getBytes(UTF_8))),
        Arguments.of("items.tsv", "ID\t Note\t\n1\té, \"a\"\t\n\t\t\n2\t\t".getBytes(UTF_8)),
        Arguments.of("items.txt", (CLEAN + CLEAN).getBytes(UTF_8)));
  }

  @ParameterizedTest
  @MethodSource("spellings")
  void aFileAsPeopleSaveItGivesTheSameRows(String name, byte[] content) {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply(lake.write("shop/" + name, content));
      assertThat(lake.reasons()).isEmpty();
      assertThat(lake.items()).containsExactly("1|é, \"a\"", "2|null");
    }
  }

  static Stream<Arguments> faults() throws IOException {
    return Stream.of(
        Arguments.of("id;note\n1;a".getBytes(UTF_8), "dms: {delimiter: \";\"}"),
        Arguments.of(("Stock\n" + CLEAN).getBytes(UTF_8), "Remove any title"),
        Arguments.of(CLEAN.getBytes(ISO_8859_1), "not UTF-8"),
        Arguments.of("id,note\n1,\"a\n2,b\n".getBytes(UTF_8), "line 2 has a quote out of place"),
        Arguments.of("id,note,note\n1,a,b".getBytes(UTF_8), "fields 2 and 3"),
        Arguments.of(",".repeat(20_000).getBytes(UTF_8), "more than 16384 fields"),
        Arguments.of(Arrays.copyOf(Lake.gzip(CLEAN.getBytes(UTF_8)), 20), "cut off"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aFileThatCannotBeReadIsKeptWithTheCause(byte[] content, String cause) {
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply(lake.write("shop/items.csv", content));
      assertThat(lake.db.tables()).isEmpty();
      assertThat(lake.reasons()).singleElement().asString().contains("items.csv", cause);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDamagedGzipFileAppliesNothing(boolean inSecondMember) throws IOException {
    byte[] member = Lake.gzip(numbered(30_000, "x").getBytes(UTF_8));
    byte[] content = inSecondMember ? ArrayUtils.addAll(member, member) : member;
    content[inSecondMember ? member.length : member.length - 8] ^= 1;
    try (Lake lake = lake(Lake.ITEMS)) {
      lake.apply(lake.write("shop/items/LOAD00000001.csv.gz", content));
      assertThat(lake.db.tables()).isEmpty();
      assertThat(lake.reasons()).singleElement().asString().contains("checksum");
    }
  }

  @Test
  void anEditedPlainFileAppliesAgain() {
    try (Lake lake = lake("{source: items, key: [id]}")) {
      lake.apply("items.csv", "id,note", "1,a", "007,b");
      lake.apply("items.csv", "id,note", "007,c");
      assertThat(lake.items()).containsExactly("007|c", "1|a");
    }
  }

  @Test
  void aLargeFileIsKeptByReference() throws IOException {
    try (Lake lake = lake()) {
      Path file = lake.write("shop/items/LOAD00000001.csv", numbered(300, "x".repeat(4000)));
      lake.apply(file);
      Path away = Files.move(file, folder.resolve("away"));
      lake.replayWith(Lake.ITEMS);
      assertThat(lake.rejected()).map(RejectedRecord::format).containsExactly("file-reference");
      assertThat(lake.reasons().get(0)).contains("no longer there");

      Files.move(away, file);
      lake.replayWith(Lake.ITEMS);
      assertThat(lake.rows("SELECT count(*) FROM items")).containsExactly("300");
      assertThat(lake.rejected()).isEmpty();
    }
  }

  @Test
  void aLargeFileThatWasOverwrittenStaysSetAside() {
    try (Lake lake = lake()) {
      lake.apply("shop/items.csv", "id,note", numbered(300, "x".repeat(4000)));
      lake.apply("shop/items.csv", "id,note", "300,new");
      lake.replayWith(Lake.ITEMS);
      assertThat(lake.items()).containsExactly("300|new");
      assertThat(lake.reasons()).singleElement().asString().contains("no longer there");
    }
  }

  @Test
  void theFileThatOverwroteAnUnreadOneDoesNotSettleIt() {
    try (Lake lake = lake(Lake.ITEMS)) {
      String name = "CDC_TXN-20260301080100123.csv";
      DataFile first = DataFile.of(lake.write(name, "I,items,shop,1,a"));
      String version = first.version();
      lake.write(name, "I,items,shop,2,b");
      lake.reportOverwritten(first.location(), version);
      lake.replayWith(Lake.ITEMS);
      assertThat(lake.rejected()).hasSize(1);

      lake.write(name, "I,items,shop,1,a");
      lake.replayWith(Lake.ITEMS);
      assertThat(lake.items()).containsExactly("1|a");
      assertThat(lake.rejected()).isEmpty();
    }
  }

  @Test
  void aLongRecordIsKeptByItsPlaceAndReplayedAtItsPosition() throws IOException {
    int length = 33 << 20;
    String change =
        "{'kind':'insert','schema':'shop','table':'items','columnnames':['id','note'],"
            + "'columnvalues':[%d,'%s']}";
    String content =
        Stream.of(
                change.formatted(1, "a"),
                change.formatted(2, "overtaken") + "," + change.formatted(3, "x".repeat(length)),
                change.formatted(2, "bb"))
            .map(changes -> "{'change':[" + changes + "]}")
            .collect(joining("\n"))
            .replace('\'', '"');
    String lengths = "SELECT id, length(note) FROM items ORDER BY id";
    try (Lake lake = lake(Lake.ITEMS)) {
      Path file = lake.write("changes.jsonl", content);
      lake.apply(file);
      assertThat(lake.rows(lengths)).containsExactly("1|1", "2|2");
      assertThat(lake.reasons()).singleElement().asString().contains("line 2", "tailrace replay");

      Path away = Files.move(file, folder.resolve("away"));
      lake.write("changes.jsonl", "{}", "{}");
      lake.replayWith(Lake.ITEMS);
      assertThat(lake.reasons()).singleElement().asString().contains("no longer there");

      Files.move(away, file, StandardCopyOption.REPLACE_EXISTING);
      lake.replayWith(Lake.items("where: {absent: 1}"));
      assertThat(lake.rejected()).map(RejectedRecord::format).containsOnly("file-record-reference");

      lake.replayWith(Lake.ITEMS);
      assertThat(lake.rows(lengths)).containsExactly("1|1", "2|2", "3|" + length);
      assertThat(lake.rejected()).isEmpty();
    }
  }

  @OnEachServer
  void aFileGoesOnWhereItStoppedAndTakesEachRowOnce(Server server) throws IOException {
    String keyless = Lake.ITEMS.replace("[id]", "[]");
    try (Lake lake = new Lake(server, folder, keyless)) {
      byte[] content = Lake.gzip(numbered(250, "x").getBytes(UTF_8));
      DataFile file = DataFile.of(lake.write("shop/items/LOAD00000001.csv.gz", content));
      assertThat(lake.applyInAHurry(file)).isFalse();
      assertThat(lake.items()).hasSize(100);
      assertThat(lake.applyInAHurry(file)).isFalse();
      assertThat(lake.applyInAHurry(file)).isTrue();
      assertThat(lake.items()).hasSize(250).doesNotHaveDuplicates();

      lake.db.execute("DROP TABLE items");
      lake.restartWith(keyless);
      lake.applyInAHurry(file);
      assertThat(lake.items()).hasSize(100).startsWith("0|x");
    }
  }

  @Test
  void aStoreThatFailsInMidFileSetsNothingAside() throws IOException {
    try (Lake lake = lake(Lake.ITEMS)) {
      Path path = lake.write("shop/items/LOAD00000001.csv", numbered(90, "x".repeat(60_000)));
      DataFile file = DataFile.of(path);
      Files.write(path, Arrays.copyOf(Files.readAllBytes(path), 5_000_000));
      assertThatThrownBy(() -> lake.applyInAHurry(file)).isInstanceOf(FileUnavailable.class);
      assertThat(lake.rejected()).isEmpty();
    }
  }

  @Test
  void jsonLinesAreKnownByTheirContentAndResumeToo() throws IOException {
    String event =
        """
        {"before":null,"after":{"id":%d,"note":"a"},"op":"c","source":{"connector":"mysql",\
        "name":"db","db":"shop","table":"items","file":"bin.000001","pos":%<d,"row":0}}
        """;
    String events = IntStream.range(1, 151).mapToObj(event::formatted).collect(joining());
    try (Lake lake = lake(Lake.ITEMS)) {
      DataFile file =
          DataFile.of(lake.write("topics/db+0+0.bin", Lake.gzip(events.getBytes(UTF_8))));
      assertThat(lake.applyInAHurry(file)).isFalse();
      assertThat(lake.applyInAHurry(file)).isTrue();
      assertThat(lake.items()).hasSize(150);
    }
  }
}
