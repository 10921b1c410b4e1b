package io.tailrace.decode.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.decode.dms.FileStamp;
import io.tailrace.model.Json;
import io.tailrace.model.Origin;
import io.tailrace.model.RawRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Arrays;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/** A file whose first bytes are in memory, which for most files means all of them. */
final class OpenFile implements DataFile, Origin {
  /** The format of a file that is kept whole: its stamp as a line of JSON, then its bytes. */
  static final String KEPT_WHOLE = "file";

  /** The format of a file that is too large to keep: its stamp alone. */
  static final String KEPT_REFERENCE = "file-reference";

  /** The format of a record that is too long to keep: its file's stamp, then its number. */
  static final String KEPT_RECORD_REFERENCE = "file-record-reference";

  // Stored samples cover this many bytes, so it must not change.
  private static final int HEAD_SIZE = 1 << 20;
  private static final int PIECE_SIZE = 4 << 20;
  private static final byte[] GZIP = {0x1f, (byte) 0x8b};

  private final DataFile file;
  private final byte[] head;
  private final FileStamp stamp;

  OpenFile(DataFile file) {
    this.file = file;
    head = file.size() == 0 ? new byte[0] : file.read(0, (int) Math.min(file.size(), HEAD_SIZE));
    stamp =
        new FileStamp(
            file.location(),
            file.modified().toEpochMilli(),
            "%d-%x".formatted(file.size(), MurmurHash3.hash128x64(head)[0]),
            isSmall() ? "" : file.version());
  }

  /** The stamp at the start of a kept record of any of these formats. */
  static FileStamp stampOf(RawRecord kept) {
    return Json.MAPPER.readValue(kept.content(), 0, endOfStamp(kept), FileStamp.class);
  }

  /**
   * Stands for a file that is not there, so that it is read if it comes back.
   *
   * @param version that of the missing content, or empty if any will do
   */
  static RawRecord referenceToMissing(String location, String version) {
    return new RawRecord(
        KEPT_REFERENCE, Json.MAPPER.writeValueAsBytes(new FileStamp(location, 0, "", version)));
  }

  /** The file inside a record of the format {@link #KEPT_WHOLE}. */
  static DataFile restore(RawRecord kept) {
    return new InMemory(stampOf(kept), afterStamp(kept));
  }

  /** The number inside a record of the format {@link #KEPT_RECORD_REFERENCE}. */
  static long recordNumberOf(RawRecord kept) {
    return Long.parseLong(new String(afterStamp(kept), UTF_8));
  }

  private static byte[] afterStamp(RawRecord kept) {
    return Arrays.copyOfRange(kept.content(), endOfStamp(kept) + 1, kept.content().length);
  }

  private static int endOfStamp(RawRecord kept) {
    int end = 0;
    while (end < kept.content().length && kept.content()[end] != '\n') {
      end++;
    }
    return end;
  }

  FileStamp stamp() {
    return stamp;
  }

  /** Whether this has the content that a reference to its location stands for. */
  boolean isMeantBy(FileStamp reference) {
    // An event names an eTag without the quotes that the store puts around it.
    return reference.sample().isEmpty()
        ? file.version().contains(reference.version())
        : version().equals(reference.contentName());
  }

  /** Whether this is the copy that was set aside. */
  boolean isRestored() {
    return file instanceof InMemory;
  }

  boolean isGzip() {
    return Arrays.equals(Arrays.copyOf(head, GZIP.length), GZIP);
  }

  /** The content, uncompressed. */
  InputStream content() throws IOException {
    InputStream bytes = new RangeInput(this, 0, size(), PIECE_SIZE);
    // The JDK's reader takes a damaged member after the first for the end of the file.
    return isGzip()
        ? GzipCompressorInputStream.builder()
            .setInputStream(bytes)
            .setDecompressConcatenated(true)
            .get()
        : bytes;
  }

  /** Reads a gzip file through, since its checksum comes after the values that it vouches for. */
  void verify() throws IOException {
    if (isGzip()) {
      try (InputStream content = content()) {
        content.transferTo(OutputStream.nullOutputStream());
      }
    }
  }

  @Override
  public String location() {
    return file.location();
  }

  @Override
  public long size() {
    return file.size();
  }

  @Override
  public Instant modified() {
    return file.modified();
  }

  @Override
  public String version() {
    return stamp.contentName();
  }

  @Override
  public byte[] read(long offset, int length) {
    return offset + length <= head.length
        ? Arrays.copyOfRange(head, (int) offset, (int) offset + length)
        : file.read(offset, length);
  }

  @Override
  public String describe() {
    return location();
  }

  @Override
  public RawRecord keep() {
    ByteArrayOutputStream kept = new ByteArrayOutputStream();
    kept.writeBytes(Json.MAPPER.writeValueAsBytes(stamp));
    if (isSmall()) {
      kept.write('\n');
      kept.writeBytes(head);
    }
    return new RawRecord(isSmall() ? KEPT_WHOLE : KEPT_REFERENCE, kept.toByteArray());
  }

  RawRecord referenceTo(long number) {
    String kept = Json.MAPPER.writeValueAsString(stamp) + "\n" + number;
    return new RawRecord(KEPT_RECORD_REFERENCE, kept.getBytes(UTF_8));
  }

  private boolean isSmall() {
    return head.length == file.size();
  }

  private record InMemory(FileStamp stamp, byte[] content) implements DataFile {
    @Override
    public String location() {
      return stamp.location();
    }

    @Override
    public long size() {
      return content.length;
    }

    @Override
    public Instant modified() {
      return Instant.ofEpochMilli(stamp.modified());
    }

    @Override
    public String version() {
      return stamp.version();
    }

    @Override
    public byte[] read(long offset, int length) {
      return Arrays.copyOfRange(content, (int) offset, (int) offset + length);
    }
  }
}
