package io.tailrace.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.tailrace.decode.json.JsonLines;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import io.tailrace.testing.Recording;
import java.io.ByteArrayInputStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

class JsonLinesFuzzTest {
  private static final int LONGEST_SEED = 8000;
  private static final String DMS =
      """
      {"control":{"table-def":{"columns":{"id":{"type":"NUMERIC","precision":5}},\
      "primary-key":["id"]}},"metadata":{"record-type":"control","table-name":"t"}}
      {"data":{"id":7},"old":{"id":6},"metadata":{"timestamp":"2026-03-01T08:00:00Z",\
      "record-type":"data","operation":"update","table-name":"t"}}
      """;

  static Stream<byte[]> seeds() {
    Stream.Builder<String> lines = Stream.<String>builder().add(DMS);
    for (Recording recording : Recording.matching("wal2json-.*")) {
      new String(recording.lines(), UTF_8).lines().forEach(lines);
    }
    Recording.matching("(mysql|postgres|mongodb)-.*").stream()
        .flatMap(recording -> recording.records().stream())
        .filter(record -> record.value() != null && record.offset() % 8 == 0)
        .forEach(record -> lines.add(record.value()));
    return lines
        .build()
        .filter(line -> line.length() < LONGEST_SEED)
        .map(line -> line.getBytes(UTF_8));
  }

  @MethodSource("seeds")
  @FuzzTest(maxDuration = "30s")
  void anyFileIsDecodedOrSetAside(byte[] file) {
    if (file != null) {
      new JsonLines(Rules.NONE)
          .decode(new ByteArrayInputStream(file), "f", SourceTable.of("", "f"), new KeepingSink());
    }
  }
}
