package io.tailrace.decode.avro;

import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdInputStream;
import io.tailrace.decode.read.RecordSize;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Rejection.Reason;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;

/** How a container file's blocks are compressed. The library's own codecs need native code. */
enum AvroCodec {
  NULL,
  DEFLATE,
  SNAPPY,
  ZSTANDARD,
  BZIP2;

  static AvroCodec named(String name) {
    return Stream.of(values())
        .filter(codec -> codec.name().equalsIgnoreCase(name))
        .findAny()
        .orElseThrow(
            () ->
                new Unreadable(
                    Reason.UNREADABLE,
                    "it is compressed with "
                        + (name.matches("\\w{1,20}") ? name : "an unknown codec"),
                    "Write it with the codec null, deflate, snappy, zstandard or bzip2"));
  }

  byte[] unpack(byte[] block) {
    InputStream stored = new ByteArrayInputStream(block);
    try {
      return switch (this) {
        case NULL -> block;
        case DEFLATE -> inflate(stored);
        case SNAPPY -> unsnap(block);
        case ZSTANDARD -> RecordSize.unpack(new ZstdInputStream(stored));
        case BZIP2 -> RecordSize.unpack(new BZip2CompressorInputStream(stored));
      };
    } catch (InvalidValue e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw new InvalidValue("one of its blocks is damaged, or does not match its checksum");
    }
  }

  private static byte[] inflate(InputStream stored) throws IOException {
    Inflater raw = new Inflater(true);
    try {
      return RecordSize.unpack(new InflaterInputStream(stored, raw));
    } finally {
      raw.end();
    }
  }

  private static byte[] unsnap(byte[] block) throws ZipException {
    int end = block.length - Integer.BYTES;
    byte[] records = new byte[RecordSize.check(SnappyDecompressor.getUncompressedLength(block, 0))];
    new SnappyDecompressor().decompress(block, 0, end, records, 0, records.length);
    CRC32 checksum = new CRC32();
    checksum.update(records);
    if ((int) checksum.getValue() != ByteBuffer.wrap(block).getInt(end)) {
      throw new ZipException();
    }
    return records;
  }
}
