package io.tailrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A case of the corpus: what a real source emitted, and what it held in the end. */
public record Recording(String name) {
  private static final Path CORPUS = Repository.file("functions/testing/src/main/resources/corpus");

  /** The cases whose names match a regular expression. */
  public static List<Recording> matching(String pattern) {
    try (Stream<Path> folders = Files.list(CORPUS)) {
      return folders
          .map(folder -> folder.getFileName().toString())
          .filter(name -> name.matches(pattern))
          .sorted()
          .map(Recording::new)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Path file(String fileName) {
    return CORPUS.resolve(name).resolve(fileName);
  }

  /** The recording as one file of JSON lines. */
  public byte[] lines() {
    String stem = name.startsWith("wal2json") ? "changes" : "records";
    try (InputStream in = new GZIPInputStream(Files.newInputStream(file(stem + ".jsonl.gz")))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What Debezium emitted, in order. */
  public List<KafkaRecord> records() {
    return new String(lines(), UTF_8)
        .lines()
        .map(line -> JsonMapper.shared().readValue(line, KafkaRecord.class))
        .toList();
  }

  /** The records as Lambda events of at most this many each. */
  public List<byte[]> events(int batchSize) {
    List<KafkaRecord> records = records();
    List<byte[]> events = new ArrayList<>();
    for (int from = 0; from < records.size(); from += batchSize) {
      events.add(
          KafkaRecord.event(records.subList(from, Math.min(records.size(), from + batchSize))));
    }
    return events;
  }

  public JsonNode expected() {
    return JsonMapper.shared().readTree(file("expected.json"));
  }

  /**
   * Asserts that the database holds the source's tables, apart from the gaps that the case
   * declares. A row may differ only if the server cannot hold it and a record was set aside.
   */
  public void assertAppliedTo(TestDatabase database) {
    List<String> differences = new ArrayList<>();
    expected()
        .required("tables")
        .forEachEntry(
            (table, content) ->
                new ExpectedTable(table, content, database)
                    .differences()
                    .forEach(difference -> differences.add(table + ": " + difference)));
    assertThat(differences).as("differences of %s on %s", name, database.server()).isEmpty();
  }

  @Override
  public String toString() {
    return name;
  }
}
