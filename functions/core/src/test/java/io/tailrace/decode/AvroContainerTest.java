package io.tailrace.decode;

import static io.tailrace.testing.AvroBytes.avro;
import static io.tailrace.testing.AvroBytes.recordOf;
import static io.tailrace.testing.AvroBytes.sized;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.compress.Compressor;
import io.airlift.compress.snappy.SnappyCompressor;
import io.airlift.compress.zstd.ZstdCompressor;
import io.tailrace.decode.avro.AvroContainer;
import io.tailrace.decode.file.DataFile;
import io.tailrace.decode.file.FileDecoder;
import io.tailrace.decode.json.JsonLines;
import io.tailrace.json.Fields;
import io.tailrace.model.Change;
import io.tailrace.model.Position;
import io.tailrace.rules.Rules;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AvroContainerTest {
  private static final String SCHEMA =
      recordOf("id", "'long'", "day", "{'type':'int','logicalType':'date'}");
  private static final byte[] SYNC = "sixteen bytes...".getBytes(UTF_8);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "bzip2"})
  void readsWhatTheLibraryWrites(String codec) throws IOException {
    Decoded decoded = read(written(codec, 300));
    assertThat(decoded.messages()).isEmpty();
    assertThat(decoded.lines()).hasSize(300).endsWith("INSERT id=299 day=1970-01-02");
    assertThat(decoded.changes.get(0).table().name()).isEqualTo("items");
  }

  @Test
  void readsSnappyAndZstandard() throws IOException {
    byte[] records = avro(1, 1);
    CRC32 checksum = new CRC32();
    checksum.update(records);
    byte[] snappy =
        avro(
            packed(new SnappyCompressor(), records),
            ByteBuffer.allocate(4).putInt((int) checksum.getValue()).array());
    assertThat(read(avro(header("snappy"), block(1, snappy))).lines())
        .containsExactly("INSERT id=1 day=1970-01-02");
    assertThat(
            read(avro(header("zstandard"), block(1, packed(new ZstdCompressor(), records))))
                .lines())
        .containsExactly("INSERT id=1 day=1970-01-02");
    snappy[snappy.length - 1]++;
    assertThat(read(avro(header("snappy"), block(1, snappy))).messages())
        .singleElement()
        .asString()
        .contains("checksum");
  }

  @Test
  void aDamagedBlockSetsTheFileAsideAndHoldsUpNoOther() throws IOException {
    Decoded decoded =
        read(avro(header("null"), block(1, avro(1, 1)), block(2, avro(2)), block(1, avro(4, 1))));
    assertThat(decoded.positions()).extracting(Position::offset).containsExactly(1L, 4L);
    assertThat(decoded.rejected)
        .singleElement()
        .extracting(it -> it.kept().format())
        .isEqualTo("file");
  }

  @Test
  void noCutAndNoLengthGoesUnnoticed() throws IOException {
    byte[] header = header("null");
    byte[] whole = avro(header, block(2, avro(1, 1, 2, 1)));
    for (int length = 1; length < whole.length; length++) {
      assertThat(read(Arrays.copyOf(whole, length)).rejected)
          .as("cut at %d", length)
          .hasSize(length == header.length ? 0 : 1);
    }
    for (byte[] file :
        List.of(
            avro(header, 1, Integer.MAX_VALUE),
            avro(header, block(Long.MAX_VALUE, avro(1, 1))),
            avro("Obj\1".getBytes(UTF_8), 1, Integer.MAX_VALUE),
            header("xz"))) {
      assertThat(read(file).rejected).hasSize(1);
    }
  }

  @Test
  void aRecordReplaysWithoutItsFile() throws IOException {
    Change change = read(written("null", 2)).changes.get(1);
    Decoded replayed = new Decoded();
    new JsonLines(Rules.NONE).replay(change.origin().keep(), replayed);
    assertThat(replayed.lines()).containsExactly("INSERT id=1 day=1970-01-02");
    assertThat(replayed.positions()).containsExactly(change.position());
  }

  @Test
  void goesOnWhereAnEarlierReadingStopped() throws IOException {
    AvroContainer records = new AvroContainer(new ByteArrayInputStream(written("deflate", 300)));
    assertThat(((Fields) records.nextAfter(205).payload()).value("id")).isEqualTo(205L);
    assertThat(records.done()).isEqualTo(206);
  }

  @Test
  void theSinksFileOfKeysGivesTheKey() throws IOException {
    byte[] keys =
        avro(
            "Obj\1".getBytes(UTF_8),
            1,
            "avro.schema",
            recordOf("id", "'long'"),
            0,
            SYNC,
            block(2, avro(0, 1)));
    Files.write(folder.resolve("shop.items+0+0000000040.keys.avro"), keys);
    Decoded decoded = read("shop.items+0+0000000040.avro", written("null", 2));
    assertThat(decoded.positions()).extracting(Position::offset).containsExactly(40L, 41L);
    assertThat(((Change.Upsert) decoded.changes.get(0)).row().schema().key()).containsExactly("id");
  }

  private Decoded read(byte[] content) throws IOException {
    return read("items.avro", content);
  }

  private Decoded read(String name, byte[] content) throws IOException {
    Decoded decoded = new Decoded();
    new FileDecoder(Rules.NONE)
        .read(DataFile.of(Files.write(folder.resolve(name), content)), decoded);
    return decoded;
  }

  private static byte[] written(String codec, int records) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer
          .setCodec(CodecFactory.fromString(codec))
          .setSyncInterval(200)
          .create(new Schema.Parser().parse(SCHEMA), file);
      for (int id = 0; id < records; id++) {
        writer.appendEncoded(ByteBuffer.wrap(avro(id, 1)));
      }
    }
    return file.toByteArray();
  }

  private static byte[] header(String codec) {
    return avro("Obj\1".getBytes(UTF_8), 2, "avro.schema", SCHEMA, "avro.codec", codec, 0, SYNC);
  }

  private static byte[] block(long count, byte[] records) {
    return avro(count, sized(records), SYNC);
  }

  private static byte[] packed(Compressor codec, byte[] bytes) {
    byte[] room = new byte[codec.maxCompressedLength(bytes.length)];
    return Arrays.copyOf(room, codec.compress(bytes, 0, bytes.length, room, 0, room.length));
  }
}
