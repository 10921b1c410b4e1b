package io.tailrace.cli.generate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.cli.Cli;
import io.tailrace.cli.ExitStatus;
import io.tailrace.cli.generate.Generator.Format;
import io.tailrace.cli.generate.Workload.Mix;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GenerateTest {
  private static final FakeTable ORDERS = Orders.table(1);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "CSV, 25000, 0",
    "DMS_CSV, 11000, 11000",
    "DMS_PARQUET, 50, 50",
    "DEBEZIUM, 9, 2100",
    "DEBEZIUM_AVRO, 9, 50",
    "AVRO, 9, 50"
  })
  void theBytesDoNotDependOnTheNumberOfThreads(Format format, long rows, long changes)
      throws IOException {
    Workload workload = new Workload(1, rows, changes, Mix.USUAL);
    AtomicLong progress = new AtomicLong();
    new Generator(ORDERS, workload, DebeziumSource.MYSQL, 1)
        .write(format, folder.resolve("one"), progress::addAndGet);
    new Generator(ORDERS, workload, DebeziumSource.MYSQL, 5)
        .write(format, folder.resolve("five"), done -> {});

    assertThat(digests(folder.resolve("one")))
        .hasSizeGreaterThan(1)
        .isEqualTo(digests(folder.resolve("five")));
    assertThat(progress).hasValue(rows + changes);
  }

  @Test
  void theSeedAloneDecidesTheRows() {
    assertThat(Orders.table(1).row(5, 2))
        .isEqualTo(ORDERS.row(5, 2))
        .isNotEqualTo(ORDERS.row(5, 1))
        .isNotEqualTo(Orders.table(2).row(5, 2));
  }

  @Test
  void stretchesMadeApartJoinIntoAPossibleHistory() {
    Workload workload = new Workload(3, 5_000, 35_000, Mix.USUAL);
    List<RowEvent> events = new ArrayList<>(workload.loadBetween(0, 5_000));
    for (int from = 0; from < 35_000; from += 7_000) {
      events.addAll(workload.changesBetween(from, from + 7_000));
    }

    Map<Long, Integer> versions = new HashMap<>();
    for (RowEvent event : events) {
      switch (event.kind()) {
        case LOAD, INSERT -> assertThat(versions.put(event.id(), 0)).isNull();
        case UPDATE ->
            assertThat(versions.put(event.id(), event.version())).isEqualTo(event.version() - 1);
        case DELETE -> assertThat(versions.remove(event.id())).isEqualTo(event.version());
      }
    }
    assertThat(events).hasSize(40_000);
    assertThat(versions).hasSizeBetween(22_000, 23_000);
  }

  @Test
  void theEndOfABillionChangesIsMadeWithoutTheRest() {
    long billion = 1_000_000_000;
    assertThat(new Workload(1, billion, billion, Mix.USUAL).changesBetween(billion - 2, billion))
        .extracting(RowEvent::sequence)
        .containsExactly(billion - 2, billion - 1);
  }

  @Test
  void aFolderThatHoldsFilesIsLeftAlone() throws IOException {
    Path rules = Files.writeString(folder.resolve("rules.yaml"), "mine");

    Cli.Result result = new Cli(folder).run("generate", folder);

    assertThat(result.status()).isEqualTo(ExitStatus.WRONG_USAGE);
    assertThat(result.err()).contains("new or empty folder");
    assertThat(rules).hasContent("mine");
  }

  @Test
  void plainCsvRefusesChanges() {
    Cli.Result result = new Cli(folder).run("generate", folder.resolve("out"), "--changes", 5);

    assertThat(result.status()).isEqualTo(ExitStatus.WRONG_USAGE);
    assertThat(result.err()).contains("--format dms-csv");
  }

  private static Map<Path, String> digests(Path root) throws IOException {
    Map<Path, String> digests = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        digests.put(root.relativize(file), DigestUtils.sha256Hex(Files.readAllBytes(file)));
      }
    }
    return digests;
  }
}
