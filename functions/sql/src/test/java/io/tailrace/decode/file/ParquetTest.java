package io.tailrace.decode.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetTest {
  private static final String RULE = "{source: shop.items, key: [id]}";
  private static final String LOAD = "shop/items/LOAD00000001.parquet";

  @TempDir Path folder;

  private static byte[] fixture(String name) throws IOException {
    return IOUtils.resourceToByteArray("/parquet/" + name + ".parquet");
  }

  @OnEachServer
  void everyTypeArrivesExactly(Server server) throws IOException {
    try (Lake lake = new Lake(server, folder, RULE)) {
      lake.apply(lake.write(LOAD, fixture("types")));
      assertThat(lake.db.columns("items")).startsWith("id");
      assertThat(
              lake.rows(
                  "SELECT tiny, u16, u32, u64, price, ratio, note, raw FROM items ORDER BY id"))
          .containsExactly(
              "-128|65535|4294967295|18446744073709551615|-12345678901234567890.12345|0.1|007 é|00ff",
              "null|null|null|null|null|null||null");
      assertThat(
              lake.rows(
                  """
                  SELECT id FROM items WHERE paid AND born = '1000-01-01'
                  AND opens = '08:30:00.125' AND seen = '1969-12-31 23:59:59.999999'"""))
          .containsExactly("1");

      byte[] changes = Lake.gzip(fixture("changes"));
      lake.apply(lake.write("shop/items/20260301-080100000.parquet.gz", changes));
      assertThat(lake.rows("SELECT id, u64 FROM items")).containsExactly("3|18446744073709551615");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "snappy", "zstd", "lz4"})
  void pagesAndRowGroupsAreReadAndResumedInAnyCompression(String codec) throws IOException {
    try (Lake lake = new Lake(Server.POSTGRES, folder, RULE.replace("[id]", "[]"))) {
      DataFile file = DataFile.of(lake.write(LOAD, fixture(codec)));
      int runs = 1;
      while (!lake.applyInAHurry(file)) {
        runs++;
      }
      assertThat(runs).isEqualTo(7);
      assertThat(lake.items())
          .isEqualTo(
              IntStream.range(0, 600)
                  .mapToObj(id -> id + "|" + (id % 3 == 0 ? null : "n" + id % 7))
                  .toList());
    }
  }

  @Test
  void aRowThatIsSetAsideKeepsItsTypes() throws IOException {
    String wrong = RULE.replace("}", ", columns: {note: int}}");
    try (Lake lake = new Lake(Server.POSTGRES, folder, wrong)) {
      lake.apply(lake.write(LOAD, fixture("types")));
      assertThat(lake.rejected()).hasSize(1);

      lake.replayWith(wrong.replace("int", "text"));
      assertThat(lake.rows("SELECT note, u64, raw, seen FROM items WHERE id = 1"))
          .containsExactly("007 é|18446744073709551615|00ff|1969-12-31 23:59:59.999999");
    }
  }

  @Test
  void aRowOfBlanksIsARow() throws IOException {
    try (Lake lake = new Lake(Server.POSTGRES, folder, RULE)) {
      lake.apply(lake.write(LOAD, fixture("blank")));
      assertThat(lake.items()).containsExactly("|null", "a|x");
    }
  }

  @Test
  void brokenAndNestedFilesAreKept() throws IOException {
    try (Lake lake = new Lake(Server.POSTGRES, folder, RULE)) {
      lake.apply(lake.write(LOAD, Arrays.copyOf(fixture("types"), 300)));
      lake.apply(lake.write("shop/items.parquet", fixture("nested")));
      assertThat(lake.reasons())
          .hasSize(2)
          .anyMatch(why -> why.contains("not a whole Parquet file"))
          .anyMatch(why -> why.contains("column tags is a list"));
    }
  }

  /** Each file has 0001-01-01, 1500-02-29 and 1582-10-04 as Julian dates, then 1870 and 1970. */
  @ParameterizedTest
  @CsvSource({
    "spark-unversioned, 4 5, 5",
    "spark-2, 1 3 4 5, 5",
    "spark-legacy-paris, 1 3 4 5, 5",
    "spark-legacy-utc, 1 3 4 5, 1 3 4 5"
  })
  void aTimeInSparksOldCalendarArrivesExactlyOrWaits(String name, String dates, String times)
      throws IOException {
    String exact =
        "SELECT string_agg(id::text, ' ' ORDER BY id) FROM items WHERE %s = ('{0001-01-01, NULL,"
            + " 1582-10-04, 1870-01-01, 1970-01-01}'::date[])[id]";
    try (Lake lake = new Lake(Server.POSTGRES, folder, RULE)) {
      lake.apply(lake.write(LOAD, fixture(name)));
      lake.replayWith(RULE);
      assertThat(String.join(" ", lake.rows("SELECT id FROM items ORDER BY id"))).isEqualTo(times);
      assertThat(lake.reasons()).isNotEmpty().allMatch(why -> why.contains("Spark"));

      lake.replayWith(RULE.replace("}", ", unstorable: {'*': null}}"));

      assertThat(lake.rows(exact.formatted("born"))).containsExactly(dates);
      assertThat(lake.rows(exact.formatted("seen - interval '12h'"))).containsExactly(times);
      assertThat(lake.rows("SELECT count(*), count(born), count(seen) FROM items"))
          .containsExactly(
              "5|%d|%d".formatted(dates.split(" ", -1).length, times.split(" ", -1).length));
    }
  }

  @ParameterizedTest
  @CsvSource({"spark-3, 5", "spark-3.0, 1"})
  void spark3WritesOurCalendarButForItsFirstInt96(String name, String times) throws IOException {
    try (Lake lake =
        new Lake(Server.POSTGRES, folder, RULE.replace("}", ", unstorable: {seen: null}}"))) {
      lake.apply(lake.write(LOAD, fixture(name)));
      assertThat(lake.rows("SELECT born FROM items WHERE id = 3")).containsExactly("1582-10-14");
      assertThat(lake.rows("SELECT count(seen) FROM items")).containsExactly(times);
    }
  }
}
