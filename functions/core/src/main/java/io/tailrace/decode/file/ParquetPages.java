package io.tailrace.decode.file;

import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import io.tailrace.decode.dms.UnreadableFile;
import io.tailrace.model.Rejection.Reason;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.function.LongFunction;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/**
 * The pages of one column of a row group, read one at a time. The library's own reader loads a
 * whole row group, which can be larger than a function's memory.
 */
final class ParquetPages implements PageReader {
  private static final long LARGEST_PAGE = Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 3);

  /** What the library's dictionary spends on an entry, beside its bytes. */
  private static final int BYTES_PER_ENTRY = 48;

  static final int REFETCH_BYTES = 1 << 20;

  private static final String WRONG_SIZE = "A page has another size than its header says";

  private final ColumnChunkMetaData chunk;
  private final LongFunction<InputStream> again;
  private BoundedInputStream bytes;
  private @Nullable PageHeader waiting;

  // The last data page: its offset in the chunk, and the values before its start and its end.
  private long pageStart;
  private long valuesBefore;
  private long valuesRead;

  private long streamStart;
  private long headerStart;
  private long firstValue;
  private long dictionaryBytes;
  private long pageBytes;
  private long bufferBytes;
  private boolean released;

  /**
   * Reads a chunk from its start.
   *
   * @param again gives its bytes from an offset on, with a buffer of {@link #REFETCH_BYTES}
   */
  ParquetPages(ColumnChunkMetaData chunk, InputStream bytes, LongFunction<InputStream> again) {
    this.chunk = chunk;
    this.bytes = counted(bytes);
    this.again = again;
  }

  private static BoundedInputStream counted(InputStream bytes) {
    return Uncheck.get(() -> BoundedInputStream.builder().setInputStream(bytes).get());
  }

  long valuesInChunk() {
    return chunk.getValueCount();
  }

  /** Roughly what a reader of these pages now keeps in memory. */
  long bytesHeld() {
    return dictionaryBytes + pageBytes + bufferBytes;
  }

  /** Drops what was fetched. */
  void release() {
    bytes = counted(InputStream.nullInputStream());
    released = true;
  }

  /**
   * Gets ready for a new reader, which is given the dictionary and then the last page again.
   *
   * @return how many values come before that page
   */
  long restartPage() {
    if (released) {
      seek(dictionaryBytes > 0 ? 0 : pageStart);
      firstValue = valuesBefore;
      valuesRead = valuesBefore;
      bufferBytes = REFETCH_BYTES;
    }
    return firstValue;
  }

  private void seek(long offset) {
    bytes = counted(again.apply(offset));
    streamStart = offset;
  }

  @Override
  public long getTotalValueCount() {
    return chunk.getValueCount() - firstValue;
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    try {
      PageHeader page = nextHeader();
      if (page.type != PageType.DICTIONARY_PAGE) {
        waiting = page;
        return null;
      }
      DictionaryPageHeader header = page.dictionary_page_header;
      BytesInput entries = body(page, stored(page), 0);
      boolean binary = chunk.getPrimitiveType().getPrimitiveTypeName().javaType == Binary.class;
      dictionaryBytes =
          1 + entries.size() + (binary ? (long) BYTES_PER_ENTRY * header.num_values : 0);
      if (pageStart > streamStart + bytes.getCount()) {
        seek(pageStart);
      }
      return new DictionaryPage(entries, header.num_values, encoding(header.encoding));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public DataPage readPage() {
    try {
      PageHeader page = nextHeader();
      DataPage data =
          page.type == PageType.DATA_PAGE_V2 ? readSecondVersion(page) : readFirstVersion(page);
      pageStart = headerStart;
      pageBytes = page.uncompressed_page_size;
      valuesBefore = valuesRead;
      valuesRead += data.getValueCount();
      return data;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private DataPage readFirstVersion(PageHeader page) throws IOException {
    DataPageHeader header = page.data_page_header;
    return new DataPageV1(
        body(page, stored(page), 0),
        header.num_values,
        page.uncompressed_page_size,
        null,
        encoding(header.repetition_level_encoding),
        encoding(header.definition_level_encoding),
        encoding(header.encoding));
  }

  private DataPage readSecondVersion(PageHeader page) throws IOException {
    DataPageHeaderV2 header = page.data_page_header_v2;
    byte[] stored = stored(page);
    BytesInput repetitions = BytesInput.from(stored, 0, header.repetition_levels_byte_length);
    BytesInput definitions =
        BytesInput.from(
            stored, header.repetition_levels_byte_length, header.definition_levels_byte_length);
    int levels = header.repetition_levels_byte_length + header.definition_levels_byte_length;
    return DataPageV2.uncompressed(
        header.num_rows,
        header.num_nulls,
        header.num_values,
        repetitions,
        definitions,
        encoding(header.encoding),
        header.is_compressed
            ? body(page, stored, levels)
            : BytesInput.from(stored, levels, stored.length - levels),
        null);
  }

  private PageHeader nextHeader() throws IOException {
    headerStart = waiting == null ? streamStart + bytes.getCount() : headerStart;
    PageHeader page = waiting == null ? Util.readPageHeader(bytes) : waiting;
    waiting = null;
    if (Math.max(page.compressed_page_size, page.uncompressed_page_size) > LARGEST_PAGE) {
      throw new UnreadableFile(
          Reason.UNREADABLE,
          "it has a page of over %d MB. Write it with a smaller page size."
              .formatted(LARGEST_PAGE >> 20));
    }
    return page;
  }

  /** The page as it lies in the file, which is what its checksum covers. */
  private byte[] stored(PageHeader page) throws IOException {
    byte[] stored = IOUtils.toByteArray(bytes, page.compressed_page_size);
    if (page.isSetCrc()) {
      CRC32 checksum = new CRC32();
      checksum.update(stored);
      if ((int) checksum.getValue() != page.crc) {
        throw new UnreadableFile(
            Reason.UNREADABLE,
            "a page of its column %s does not match its checksum. Deliver an undamaged copy."
                .formatted(chunk.getPath().toDotString()));
      }
    }
    return stored;
  }

  /** The values of a page, which follow this many bytes of levels. */
  private BytesInput body(PageHeader page, byte[] whole, int levels) throws IOException {
    byte[] stored = levels == 0 ? whole : Arrays.copyOfRange(whole, levels, whole.length);
    int size = page.uncompressed_page_size - levels;
    if (size == 0) {
      return BytesInput.empty();
    }
    return BytesInput.from(
        switch (chunk.getCodec()) {
          case UNCOMPRESSED -> stored;
          case GZIP -> gunzip(stored, size);
          case SNAPPY -> expand(new SnappyDecompressor(), stored, size);
          case ZSTD -> expand(new ZstdDecompressor(), stored, size);
          case LZ4_RAW -> expand(new Lz4Decompressor(), stored, size);
          default ->
              throw new UnreadableFile(
                  Reason.UNREADABLE,
                  "it is compressed with %s. Write it with GZIP, Snappy, Zstandard or LZ4_RAW."
                      .formatted(chunk.getCodec()));
        });
  }

  private static byte[] gunzip(byte[] stored, int size) throws IOException {
    try (InputStream page = new GZIPInputStream(new ByteArrayInputStream(stored), 16 << 10)) {
      byte[] values = IOUtils.toByteArray(page, size);
      // The checksum is compared only when the end is read.
      if (page.read() >= 0) {
        throw new ZipException(WRONG_SIZE);
      }
      return values;
    }
  }

  private static byte[] expand(Decompressor codec, byte[] stored, int size) throws IOException {
    byte[] page = new byte[size];
    if (codec.decompress(stored, 0, stored.length, page, 0, size) != size) {
      throw new ZipException(WRONG_SIZE);
    }
    return page;
  }

  private static Encoding encoding(org.apache.parquet.format.Encoding encoding) {
    return Encoding.valueOf(encoding.name());
  }
}
