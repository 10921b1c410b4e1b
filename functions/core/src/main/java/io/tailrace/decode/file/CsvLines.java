package io.tailrace.decode.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import io.tailrace.decode.dms.Line;
import io.tailrace.decode.dms.UnreadableFile;
import io.tailrace.model.Column;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Row;
import io.tailrace.rules.DmsOptions;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** The lines of a CSV file. */
final class CsvLines implements Lines {
  private static final int MOST_FIELDS = 16_384;
  private static final int LONGEST_FIELD = 16 << 20;
  // A noncharacter, which no text holds: the library cannot turn quoting off.
  private static final char NO_QUOTE = '\uffff';

  private final Fields fields;
  private final Iterator<Line> lines;

  CsvLines(InputStream content, DmsOptions options, String usualDelimiter) throws IOException {
    BOMInputStream bytes =
        BOMInputStream.builder()
            .setInputStream(content)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    Charset charset = Charsets.toCharset(bytes.getBOMCharsetName(), UTF_8);
    fields = new Fields(Objects.requireNonNullElse(options.nullValue(), ""), options.unsentValue());
    lines =
        CsvReader.builder()
            .fieldSeparator(Objects.requireNonNullElse(options.delimiter(), usualDelimiter))
            .quoteCharacter(Boolean.FALSE.equals(options.quotes()) ? NO_QUOTE : '"')
            .allowUnclosedQuote(false)
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
            .maxBufferSize(LONGEST_FIELD)
            // A decoder of its own reports bad bytes, where a charset would replace them.
            .build(fields, new InputStreamReader(bytes, charset.newDecoder()))
            .iterator();
  }

  @Override
  public List<Column> columns() {
    return List.of();
  }

  @Override
  public @Nullable Line next() {
    try {
      return lines.hasNext() ? lines.next() : null;
    } catch (RuntimeException e) {
      throw Faults.explain(
          e,
          ("line %d has a quote out of place, or a field of over %d million characters. Deliver a"
                  + " corrected file, or state its `delimiter` or `quotes: false` under `dms` in"
                  + " the rules and run `tailrace replay`.")
              .formatted(fields.line, LONGEST_FIELD >> 20));
    }
  }

  /** Collects a line's fields. A marker counts only outside quotes. */
  private static final class Fields extends CsvCallbackHandler<Line> {
    private final char[] nullMarker;
    private final char @Nullable [] unsentMarker;
    private @Nullable Object[] values = new Object[64];
    private final LineSize size = new LineSize();
    private int count;
    private long line;
    private RecordType type = RecordType.DATA;

    Fields(String nullMarker, @Nullable String unsentMarker) {
      this.nullMarker = nullMarker.toCharArray();
      this.unsentMarker = unsentMarker == null ? null : unsentMarker.toCharArray();
    }

    @Override
    protected void beginRecord(long startingLine) {
      line = startingLine;
      size.start(line);
      count = 0;
      type = RecordType.DATA;
    }

    @Override
    protected void addField(char[] text, int offset, int length, boolean quoted) {
      if (count == MOST_FIELDS) {
        throw new UnreadableFile(
            Reason.UNREADABLE,
            "line %d has more than %d fields. Check that its lines end with a line break."
                .formatted(line, MOST_FIELDS));
      }
      if (count == values.length) {
        values = Arrays.copyOf(values, count * 2);
      }
      if (!quoted && is(nullMarker, text, offset, length)) {
        values[count++] = null;
      } else if (!quoted && is(unsentMarker, text, offset, length)) {
        values[count++] = Row.UNSENT;
      } else {
        size.add(length);
        values[count++] = new String(text, offset, length);
      }
    }

    private static boolean is(char @Nullable [] marker, char[] text, int offset, int length) {
      return marker != null
          && marker.length == length
          && Arrays.equals(marker, 0, length, text, offset, offset + length);
    }

    @Override
    protected void setComment(char[] text, int offset, int length) {
      type = RecordType.COMMENT;
    }

    @Override
    protected void setEmpty() {
      type = RecordType.EMPTY;
    }

    @Override
    protected RecordType getRecordType() {
      return type;
    }

    @Override
    protected int getFieldCount() {
      return count;
    }

    @Override
    protected Line buildRecord() {
      return new Line(line, Arrays.copyOf(values, count));
    }
  }
}
