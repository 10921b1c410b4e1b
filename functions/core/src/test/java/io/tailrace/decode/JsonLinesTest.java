package io.tailrace.decode;

import static io.tailrace.testing.Records.json;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.format.RecordFile;
import io.tailrace.decode.json.JsonLines;
import io.tailrace.decode.read.RecordSize;
import io.tailrace.model.Precedence;
import io.tailrace.rules.Rules;
import io.tailrace.testing.Recording;
import io.tailrace.testing.Repository;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonLinesTest {
  private static final RecordFile FILE = new RecordFile("f.jsonl", "f.jsonl", null, null);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'a':'}'}\n{'a':2}",
        "\uFEFF{'a':'}'}\r\n\r\n  \r\n\uFEFF{'a':2}\r\n",
        "{'a':'}'}\r{'a':2}\r",
        "{'a':'}'}{'a':2}",
        "{\n  'a': '}'\n}\n{\n  'a': 2\n}\n",
        "[{'a':'}'},{'a':2}]\n[]",
        "[\n  {\n    'a': '}'\n  },\n  {\n    'a': 2\n  }\n]\n"
      })
  void layoutChangesNeitherRowsNorPositions(String content) {
    Decoded decoded = Decoded.ofFile(content);

    assertThat(decoded.messages()).isEmpty();
    assertThat(decoded.lines()).containsExactly("INSERT a=}", "INSERT a=2");
    assertThat(decoded.positions()).isEqualTo(Decoded.ofFile("{'a':1}\n{'a':2}").positions());
  }

  @Test
  void aFaultAfterAListOfObjectsIsNotTakenForAConsolesKey() {
    assertThat(Decoded.ofFile("{'a':[{'b':1},{'b':2}],}").messages())
        .singleElement()
        .asString()
        .contains("trailing comma");
  }

  @Test
  void readsUtf16() {
    assertThat(Decoded.ofFile(json("{'a':'é'}").getBytes(UTF_16)).lines())
        .containsExactly("INSERT a=é");
  }

  @Test
  void halfACharacterInUtf16IsNotReplaced() {
    byte[] file = json("{'a':'x'}\n{'a':2}").getBytes(UTF_16);
    file[2 + 2 * "{'a':'".length()] = (byte) 0xDC;

    Decoded decoded = Decoded.ofFile(file);

    assertThat(decoded.lines()).containsExactly("INSERT a=2");
    assertThat(decoded.messages()).singleElement().asString().contains("line 1:");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'a':'cut",
        "{'a':[{'b':1},",
        "{'a':oops}",
        "{'a':1,'a':2}",
        "Exported today",
        "[1,2]",
        "'bare'",
        "{\n 'a':'cut\n ,'b':[\n  {'c':1}\n ]\n}"
      })
  void aBrokenValueIsKeptAndTheRestGoesOn(String broken) {
    Decoded decoded = Decoded.ofFile("{'a':1}\n" + broken + "\n{'a':3}\n");

    assertThat(decoded.lines()).containsExactly("INSERT a=1", "INSERT a=3");
    assertThat(decoded.messages()).singleElement().asString().contains("f.jsonl line 2:");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "kafka-first-row",
        "kafka-msk",
        "s3-direct",
        "s3-sqs",
        "s3-sns-sqs",
        "s3-eventbridge",
        "capture-schedule"
      })
  void aLambdaEventInAMarkdownFenceIsNoRow(String name) throws IOException {
    String event = Files.readString(Repository.file("events/" + name + ".json"));

    Decoded decoded = Decoded.ofFile(("```json\n" + event + "```\n").getBytes(UTF_8));

    assertThat(decoded.changes).isEmpty();
    assertThat(decoded.messages().get(1)).contains("line 2: it is a Lambda event");
  }

  @Test
  void aRowMayHaveTheFieldNamesOfAnEvent() {
    Decoded decoded = Decoded.ofFile("{'records':{'a':1},'Records':[{'eventSource':'web'}]}");

    assertThat(decoded.row().schema().columns()).hasSize(2);
  }

  @Test
  void anEndlessLineIsRefusedWithoutBeingHeld() {
    Decoded decoded = Decoded.ofFile("{'a':'" + "x".repeat(RecordSize.MAX_BYTES) + "'}\n{'a':2}");

    assertThat(decoded.lines()).containsExactly("INSERT a=2");
    assertThat(decoded.messages()).singleElement().asString().contains("is longer than");
  }

  @Test
  void aRecordFromAPipeIsEmittedBeforeTheNextArrives() {
    Decoded decoded = new Decoded();
    InputStream later =
        new ByteArrayInputStream(new byte[0]) {
          @Override
          public synchronized int read(byte[] into, int from, int length) {
            assertThat(decoded.changes).hasSize(2);
            return -1;
          }
        };
    InputStream first = new ByteArrayInputStream(transaction("", 2, ","));

    new JsonLines(Rules.NONE).decode(new SequenceInputStream(first, later), "-", null, decoded);

    assertThat(decoded.changes).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {"'nextlsn':'0/10', | ,", "`` | ,", "'xid':1, | `\n,`"})
  void aLongTransactionKeepsItsOrderAndResumesInside(String head, String separator) {
    byte[] file = transaction(head, 3000, separator);

    Decoded whole = Decoded.ofFile(file);

    assertThat(whole.lines())
        .isEqualTo(IntStream.range(0, 3000).mapToObj(i -> "INSERT id=" + i).toList());
    for (int i = 1; i < 3000; i++) {
      assertThat(
              Precedence.compare(
                  whole.changes.get(i - 1).position(), whole.changes.get(i).position()))
          .isNegative();
    }
    assertResumes(file, whole, 1);
  }

  @Test
  void format2ResumesInsideATransaction() throws IOException {
    byte[] file = new Recording("wal2json-v2").lines();

    assertResumes(file, Decoded.ofFile(file), 7);
  }

  @Test
  void aBadChangeIsKeptWithoutItsNeighbours() {
    byte[] file = new String(transaction("", 3, ","), UTF_8).replace("[1]", "[]").getBytes(UTF_8);

    Decoded decoded = Decoded.ofFile(file);

    assertThat(decoded.lines()).containsExactly("INSERT id=0", "INSERT id=2");
    assertThat(decoded.messages().get(0)).contains("line 1 change 2:");
    assertThat(new String(decoded.rejected.get(0).kept().content(), UTF_8))
        .containsOnlyOnce("kind");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          money | -$1,234.56 | -1234.56
          money | 1.234,56 € | 1234.56
          bytea | \\\\x00ff | 00ff
          integer[] | {{1},{2}} | {{1},{2}}
          _int4 | {1,NULL} | [1,null]
          MONEY | -$1,234.56 | -1234.56
          _INT4 | {1,NULL} | [1,null]
          Money | (12.50,USD) | (12.50,USD)
          Interval | MONTHLY | MONTHLY
          """)
  void readsPostgresText(String type, String value, String expected) {
    String line = "{'action':'I','table':'t','columns':[{'name':'c','type':'%s','value':'%s'}]}";

    assertThat(Decoded.ofFile(line.formatted(type, value)).lines())
        .containsExactly("INSERT c=" + expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          integer | 7
          bigint | 9223372036854775807
          boolean | true
          numeric(6,2) | 1.50
          bit | '101'
          timestamp(3) with time zone | '2026-03-01 08:00:00+01'
          """)
  void aPostgresTypeInCapitalsGivesTheSameRow(String type, String value) {
    String line = "{'action':'I','table':'t','columns':[{'name':'c','type':'%s','value':%s}]}";

    Decoded clean = Decoded.ofFile(line.formatted(type, value));
    Decoded capitals = Decoded.ofFile(line.formatted(type.toUpperCase(Locale.ROOT), value));

    assertThat(capitals.row().schema()).isEqualTo(clean.row().schema());
    assertThat(capitals.row().value(0)).isEqualTo(clean.row().value(0));
  }

  @Test
  void anUpdateTakesUnchangedValuesFromAFullIdentity() {
    String line =
        "{'action':'U','table':'t','columns':[{'name':'n','value':2}],"
            + "'identity':[{'name':'n','value':1},{'name':'body','value':'long'}]}";

    assertThat(Decoded.ofFile(line).lines())
        .containsExactly("UPDATE n=2 body=long from n=1 body=long");
  }

  private static void assertResumes(byte[] file, Decoded whole, int step) {
    Decoded pieces = new Decoded();
    AtomicLong checkpoint = new AtomicLong();
    int runs = 0;
    for (boolean atEnd = false; !atEnd; runs++) {
      long skip = checkpoint.get();
      atEnd =
          new JsonLines(Rules.NONE)
              .decode(
                  new ByteArrayInputStream(file),
                  FILE,
                  skip,
                  done -> checkpoint.updateAndGet(old -> done) < skip + step,
                  pieces);
    }
    assertThat(runs).isGreaterThan(3);
    assertThat(pieces.positions()).isEqualTo(whole.positions());
  }

  private static byte[] transaction(String head, int changes, String separator) {
    String change =
        "{'kind':'insert','table':'t','columnnames':['id'],'columntypes':['integer'],"
            + "'columnvalues':[%d]}";
    List<String> all = IntStream.range(0, changes).mapToObj(change::formatted).toList();
    String lineEnd = separator.replace(",", "");
    return json("{" + head + "'change':[" + lineEnd + String.join(separator, all) + lineEnd + "]}")
        .getBytes(UTF_8);
  }
}
