package io.tailrace.decode.file;

import io.tailrace.decode.dms.Line;
import io.tailrace.decode.dms.UnreadableFile;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Rejection.Reason;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** The rows of a Parquet file, read by ranges, with at most a page of each column in memory. */
final class ParquetLines implements Lines {
  static final String MAGIC = "PAR1";

  private static final String BROKEN = "it is not a whole Parquet file. Deliver a whole copy.";
  private static final int TRAILER_SIZE = Integer.BYTES + MAGIC.length();
  private static final int BUFFERS_SIZE = 16 << 20;
  private static final int SMALLEST_BUFFER = 16 << 10;
  private static final long PAGES_SIZE = Runtime.getRuntime().maxMemory() / 3;

  private final DataFile file;
  private final List<ColumnDescriptor> descriptors;
  private final List<ParquetField> fields = new ArrayList<>();
  private final List<Column> columns = new ArrayList<>();
  private final Deque<BlockMetaData> groups;
  private final ParquetColumn[] readers;
  private final LineSize size = new LineSize();
  private final long pagesSize;
  private long row;
  private long leftInGroup;

  private ParquetLines(
      DataFile file, ParquetMetadata footer, ColumnType utcTimestamps, long pagesSize) {
    this.pagesSize = pagesSize;
    this.file = file;
    descriptors = footer.getFileMetaData().getSchema().getColumns();
    SparkCalendar calendar = new SparkCalendar(footer.getFileMetaData().getKeyValueMetaData());
    for (ColumnDescriptor column : descriptors) {
      String name = column.getPath()[0];
      if (column.getPath().length > 1 || column.getMaxRepetitionLevel() > 0) {
        throw new UnreadableFile(
            Reason.UNREADABLE,
            "its column %s is a list, map or struct. Write it as JSON text.".formatted(name));
      }
      PrimitiveType stored = column.getPrimitiveType();
      ParquetField field = calendar.corrected(stored, ParquetField.of(stored, utcTimestamps));
      fields.add(field);
      columns.add(new Column(name, field.type()));
    }
    groups = new ArrayDeque<>(footer.getBlocks());
    groups.removeIf(group -> group.getRowCount() <= 0);
    readers = new ParquetColumn[descriptors.size()];
  }

  static ParquetLines open(DataFile file, ColumnType utcTimestamps) {
    return open(file, utcTimestamps, PAGES_SIZE);
  }

  /** Keeps the pages of all columns within this many bytes. */
  static ParquetLines open(DataFile file, ColumnType utcTimestamps, long pagesSize) {
    try {
      return new ParquetLines(file, footer(file), utcTimestamps, pagesSize);
    } catch (IOException | RuntimeException e) {
      throw Faults.explain(e, BROKEN);
    }
  }

  private static ParquetMetadata footer(DataFile file) throws IOException {
    long end = file.size() - TRAILER_SIZE;
    int length =
        end < 0
            ? 0
            : ByteBuffer.wrap(file.read(end, Integer.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getInt();
    if (length <= 0 || length > end) {
      throw new UnreadableFile(Reason.UNREADABLE, BROKEN);
    }
    return new ParquetMetadataConverter()
        .readParquetMetadata(
            new RangeInput(file, end - length, end, BUFFERS_SIZE),
            ParquetMetadataConverter.NO_FILTER);
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  @Override
  public @Nullable Line next() {
    if (leftInGroup == 0 && groups.isEmpty()) {
      return null;
    }
    try {
      if (leftInGroup == 0) {
        startGroup(groups.remove());
      }
      @Nullable Object[] values = new Object[readers.length];
      size.start(row + 1);
      for (int i = 0; i < readers.length; i++) {
        values[i] = readers[i].next(size);
      }
      leftInGroup--;
      return new Line(++row, values);
    } catch (RuntimeException e) {
      throw Faults.explain(e, BROKEN);
    }
  }

  @Override
  public void skip(long count) {
    long target = row + count;
    while (!groups.isEmpty() && row + leftInGroup <= target) {
      row += leftInGroup;
      leftInGroup = 0;
      if (row + groups.element().getRowCount() > target) {
        break;
      }
      row += groups.remove().getRowCount();
    }
    Lines.super.skip(target - row);
  }

  /** A small row group takes one request, and a large one a buffer for each column. */
  private void startGroup(BlockMetaData group) {
    List<ColumnChunkMetaData> chunks = group.getColumns();
    long start = chunks.stream().mapToLong(ColumnChunkMetaData::getStartingPos).min().orElse(0);
    long end = chunks.stream().mapToLong(ParquetLines::end).max().orElse(0);
    if (start < 0 || end > file.size()) {
      throw new UnreadableFile(Reason.UNREADABLE, BROKEN);
    }
    ParquetColumn.Budget budget = new ParquetColumn.Budget(pagesSize, readers.length);
    byte[] whole = end - start <= BUFFERS_SIZE ? file.read(start, (int) (end - start)) : null;
    for (int i = 0; i < readers.length; i++) {
      ColumnChunkMetaData chunk = chunks.get(i);
      long from = chunk.getStartingPos();
      long share = Math.max(SMALLEST_BUFFER, BUFFERS_SIZE * chunk.getTotalSize() / (end - start));
      InputStream bytes =
          whole == null
              ? new RangeInput(file, from, end(chunk), (int) share)
              : new ByteArrayInputStream(whole, (int) (from - start), (int) chunk.getTotalSize());
      ParquetPages pages =
          new ParquetPages(
              chunk,
              bytes,
              offset ->
                  new RangeInput(file, from + offset, end(chunk), ParquetPages.REFETCH_BYTES));
      readers[i] = new ParquetColumn(descriptors.get(i), fields.get(i), pages, budget);
    }
    leftInGroup = group.getRowCount();
  }

  private static long end(ColumnChunkMetaData chunk) {
    return chunk.getStartingPos() + chunk.getTotalSize();
  }
}
