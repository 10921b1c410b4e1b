package io.tailrace.decode.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.dms.UnreadableFile;
import io.tailrace.model.ColumnType;
import io.tailrace.rules.DmsOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Wide files are read, and huge lines refused, in the memory of a small function. */
class SmallHeapTest {
  @TempDir Path folder;

  private Path fixture(String name) throws IOException {
    return Files.write(
        folder.resolve(name), IOUtils.resourceToByteArray("/parquet/" + name + ".parquet"));
  }

  @ParameterizedTest
  @CsvSource({"gzip, 1", "snappy, 400", "zstd, 700", "lz4, 100", "types, 1"})
  void pagesThatAreFetchedAgainGiveTheSameValues(String name, int memory) throws IOException {
    DataFile file = DataFile.of(fixture(name));
    assertThat(values(ParquetLines.open(file, ColumnType.INSTANT, memory)))
        .isNotEmpty()
        .isEqualTo(values(ParquetLines.open(file, ColumnType.INSTANT)));
  }

  private static List<String> values(Lines lines) {
    return Stream.generate(lines::next)
        .takeWhile(Objects::nonNull)
        .map(line -> Arrays.deepToString(line.fields()))
        .toList();
  }

  @Test
  void eachFileIsReadOrRefusedIn256Megabytes() throws Exception {
    String field = "x".repeat(15_000_000);
    Path csv = Files.writeString(folder.resolve("long.csv"), String.join(",", field, field, field));
    Path json = Files.writeString(folder.resolve("long.json"), field.repeat(10));
    Process reader =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-cp",
                System.getProperty("java.class.path"),
                Child.class.getName(),
                fixture("numbers").toString(),
                fixture("texts").toString(),
                fixture("huge").toString(),
                csv.toString(),
                json.toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();

    assertThat(reader.inputReader().lines())
        .satisfiesExactly(
            numbers -> assertThat(numbers).isEqualTo("20000"),
            texts -> assertThat(texts).isEqualTo("20000"),
            huge -> assertThat(huge).contains("line 1 holds over", "more memory"),
            line -> assertThat(line).contains("line 1 holds over", "more memory"),
            keyed -> assertThat(keyed).contains("a line of over", "more memory"));
    assertThat(reader.waitFor()).isZero();
  }

  /** Prints how many of each file's first lines it reads, or why it cannot. */
  static final class Child {
    public static void main(String[] files) throws IOException {
      for (String name : files) {
        try (InputStream content = Files.newInputStream(Path.of(name))) {
          if (name.endsWith(".json")) {
            System.out.println(KeyedRecords.lines(content).next().length());
            continue;
          }
          Lines lines =
              name.endsWith(".csv")
                  ? new CsvLines(content, DmsOptions.NONE, ",")
                  : ParquetLines.open(DataFile.of(Path.of(name)), ColumnType.INSTANT);
          System.out.println(
              Stream.generate(lines::next).limit(20_000).takeWhile(Objects::nonNull).count());
        } catch (UnreadableFile refused) {
          System.out.println(refused.getMessage());
        }
      }
    }
  }
}
