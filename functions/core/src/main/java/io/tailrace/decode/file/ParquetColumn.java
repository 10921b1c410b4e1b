package io.tailrace.decode.file;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column of a row group. It keeps its dictionary and its current page while there
 * is room for those of all columns. When there is not, it keeps only its next few values, and
 * fetches the page again for more.
 */
final class ParquetColumn {
  private static final int BYTES_PER_NUMBER = 32;
  private static final int BYTES_PER_TEXT = 64;

  // Values are taken from the readers, which still ask for a converter.
  private static final PrimitiveConverter UNUSED = new PrimitiveConverter() {};

  /** The memory that the columns of one row group share. */
  static final class Budget {
    private final long limit;
    private final long share;
    private long used;

    Budget(long limit, int columns) {
      this.limit = limit;
      share = limit / Math.max(1, columns);
    }
  }

  private final ColumnDescriptor descriptor;
  private final ParquetField field;
  private final ParquetPages pages;
  private final Budget budget;
  private final boolean isBinary;
  private @Nullable ColumnReader reader;
  private Iterator<@Nullable Object> ahead = Collections.emptyIterator();
  private long decoded;
  private long held;

  ParquetColumn(
      ColumnDescriptor descriptor, ParquetField field, ParquetPages pages, Budget budget) {
    this.descriptor = descriptor;
    this.field = field;
    this.pages = pages;
    this.budget = budget;
    isBinary = descriptor.getPrimitiveType().getPrimitiveTypeName().javaType == Binary.class;
  }

  @Nullable Object next(LineSize line) {
    ColumnReader open = reader;
    if (open == null) {
      if (ahead.hasNext()) {
        return ahead.next();
      }
      open = open();
    }
    line.add(length(open));
    Object value = take(open);
    hold(pages.bytesHeld());
    if (budget.used > budget.limit && held > budget.share) {
      keepNextValuesOnly(open);
    }
    return value;
  }

  private ColumnReader open() {
    ahead = Collections.emptyIterator();
    long first = pages.restartPage();
    ColumnReader opened = new ColumnReaderImpl(descriptor, pages, UNUSED, null);
    for (long passed = first; passed < decoded; passed++) {
      if (isPresent(opened)) {
        opened.skip();
      }
      opened.consume();
    }
    reader = opened;
    return opened;
  }

  private void keepNextValuesOnly(ColumnReader open) {
    List<@Nullable Object> values = new ArrayList<>();
    long size = 0;
    while (decoded < pages.valuesInChunk()) {
      long more = isBinary ? BYTES_PER_TEXT + length(open) : BYTES_PER_NUMBER;
      if (size + more > budget.share) {
        break;
      }
      size += more;
      values.add(take(open));
    }
    ahead = values.iterator();
    reader = null;
    pages.release();
    hold(size);
  }

  private void hold(long bytes) {
    budget.used += bytes - held;
    held = bytes;
  }

  /** Of the reader's current value, which this does not copy. */
  private int length(ColumnReader open) {
    return isBinary && isPresent(open) ? open.getBinary().length() : 0;
  }

  private @Nullable Object take(ColumnReader open) {
    Object value = isPresent(open) ? field.value().apply(open) : null;
    open.consume();
    decoded++;
    return value;
  }

  private boolean isPresent(ColumnReader open) {
    return open.getCurrentDefinitionLevel() == descriptor.getMaxDefinitionLevel();
  }
}
