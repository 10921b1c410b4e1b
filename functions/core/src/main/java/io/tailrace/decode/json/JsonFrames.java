package io.tailrace.decode.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.decode.wal2json.Wal2JsonFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.Arrays;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a stream into JSON values without parsing them, because a parser cannot go on after a broken
 * one. A value may span lines or share one, and the items of an array of objects count as values. A
 * long wal2json transaction comes out as several short ones.
 */
final class JsonFrames {

  private static final int PIECE_BYTES = 1 << 16;
  private static final int MAX_HEAD_BYTES = 512;
  private static final String KEY_SEPARATORS = "\t-|:;=#>";
  private static final String ENVELOPE = "{\"before\"";
  private static final int MAX_SEPARATOR_BYTES = 8;
  private static final int END = -1;

  /**
   * The text of what should be one value.
   *
   * @param firstChange how many changes of its transaction came in earlier frames
   * @param size its whole length, of which a value that was too long has only the start
   */
  record Frame(byte[] json, long line, long firstChange, long size) {
    boolean isCut() {
      return size > json.length;
    }
  }

  private final InputStream in;
  private final int maxBytes;
  private final byte[] input = new byte[1 << 16];
  private int at;
  private int limit;
  private long line = 1;
  private boolean inArray;

  private byte[] text = new byte[1 << 12];
  private int length;
  private long dropped;

  // While a transaction is open, the text starts with its head, up to the bracket of its changes.
  private int headLength;
  private long changes;

  JsonFrames(InputStream source, int maxBytes) throws IOException {
    this.maxBytes = maxBytes;
    BOMInputStream marked =
        BOMInputStream.builder()
            .setInputStream(source)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    ByteOrderMark mark = marked.getBOM();
    in =
        mark == null || mark.equals(ByteOrderMark.UTF_8)
            ? marked
            : ReaderInputStream.builder()
                .setReader(new InputStreamReader(marked, decoder(mark)))
                .setCharset(UTF_8)
                .get();
  }

  /** JSON allows no NUL, so a record with a broken character is set aside and not altered. */
  private static CharsetDecoder decoder(ByteOrderMark mark) {
    return Charset.forName(mark.getCharsetName())
        .newDecoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .replaceWith("\0");
  }

  @Nullable Frame next() throws IOException {
    dropped = 0;
    length = headLength;
    if (headLength > 0) {
      return readObject(2);
    }
    changes = 0;
    int first = skipSeparators();
    if (first == END) {
      return null;
    }
    return first == '{' && length == 0 ? readObject(0) : readLine();
  }

  /** Leaves what it passed in the text if that was the start of an array, but not of objects. */
  private int skipSeparators() throws IOException {
    for (int next = peek(); next != END; next = peek()) {
      if (next == '[' && !inArray && length == 0) {
        append(next);
      } else if (next == '{' && length > 0) {
        inArray = true;
        length = 0;
        return next;
      } else if (next == ']' && (inArray || length > 0)) {
        inArray = false;
        length = 0;
      } else if (next == 0xEF && length == 0 && startsHere("\357\273\277")) {
        // Files that were joined keep their byte order marks.
        at += 2;
      } else if (!isBlank(next) && !(next == ',' && length == 0)) {
        return next;
      }
      line += next == '\n' ? 1 : 0;
      at++;
    }
    return length > 0 ? '[' : END;
  }

  private Frame readLine() throws IOException {
    appendRestOfLine();
    return frame(line, 0);
  }

  private void appendRestOfLine() throws IOException {
    for (int next = peek(); next != END && next != '\n' && next != '\r'; next = peek()) {
      append(next);
      at++;
    }
  }

  /** Whether the object that just ended is a key, which a console tool put before its value. */
  private boolean valueFollowsSeparator() throws IOException {
    boolean separated = false;
    for (int i = 0; i < MAX_SEPARATOR_BYTES && (at + i < limit || fill()); i++) {
      byte next = input[at + i];
      if (KEY_SEPARATORS.indexOf(next) >= 0) {
        separated = true;
      } else if (next != ' ' && next != ',') {
        return separated ? next == '{' || next == 'n' : next == '{' && envelopeFollowsKey(i);
      }
    }
    return false;
  }

  /** Records may share a line too, but an envelope does not share one with a plain object. */
  private boolean envelopeFollowsKey(int ahead) throws IOException {
    return startsAt(ahead, ENVELOPE) && !new String(text, 0, length, ISO_8859_1).contains("\"op\"");
  }

  private Frame readObject(int startDepth) throws IOException {
    long startLine = line;
    long firstChange = changes;
    int depth = startDepth;
    for (int next = peek(); next != END; next = peek()) {
      at++;
      if (next == ',' && depth == 2 && headLength > 0) {
        changes++;
        if (length >= PIECE_BYTES) {
          append(']');
          append('}');
          return frame(startLine, firstChange);
        }
      }
      append(next);
      if (next == '"') {
        if (!readString() && line == startLine) {
          break;
        }
      } else if (next == '{' || next == '[') {
        if (++depth == 2 && next == '[' && headLength == 0 && opensTransaction()) {
          headLength = length;
        }
      } else if ((next == '}' || next == ']') && --depth == 0) {
        if (headLength == 0 && !inArray && valueFollowsSeparator()) {
          appendRestOfLine();
        }
        break;
      } else if (next == '\n') {
        line++;
        if (startsAnotherValue(depth)) {
          break;
        }
      }
    }
    headLength = 0;
    return frame(startLine, firstChange);
  }

  /** Returns false if the line ends first, which JSON does not allow. */
  private boolean readString() throws IOException {
    boolean escaping = false;
    while (peek() != END) {
      int from = at;
      for (int i = from; i < limit; i++) {
        byte next = input[i];
        if (next == '\n' || (next == '"' && !escaping)) {
          at = next == '"' ? i + 1 : i;
          append(from, at);
          return next == '"';
        }
        escaping = next == '\\' && !escaping;
      }
      at = limit;
      append(from, at);
    }
    return false;
  }

  private boolean opensTransaction() {
    return length < MAX_HEAD_BYTES
        && Wal2JsonFormat.isTransactionHead(new String(text, 0, length, ISO_8859_1));
  }

  /** Nested objects are indented, so a brace that starts a line shows that the last was cut off. */
  private boolean startsAnotherValue(int depth) throws IOException {
    boolean mayBeChange = headLength > 0 && depth == 2;
    return peek() == '{' && !(mayBeChange && startsHere("{\"kind\""));
  }

  private boolean startsHere(String expected) throws IOException {
    return startsAt(0, expected);
  }

  private boolean startsAt(int ahead, String expected) throws IOException {
    for (int i = ahead; i < ahead + expected.length(); i++) {
      if ((at + i == limit && !fill()) || input[at + i] != (byte) expected.charAt(i - ahead)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isBlank(int next) {
    return next == ' ' || next == '\n' || next == '\r' || next == '\t';
  }

  private Frame frame(long startLine, long firstChange) {
    byte[] json = Arrays.copyOf(text, dropped > 0 ? PIECE_BYTES : length);
    return new Frame(json, startLine, firstChange, length + dropped);
  }

  private void append(int next) {
    if (length < text.length || makeRoom(1)) {
      text[length++] = (byte) next;
    }
  }

  private void append(int from, int to) {
    if (length + to - from <= text.length || makeRoom(to - from)) {
      System.arraycopy(input, from, text, length, to - from);
      length += to - from;
    }
  }

  private boolean makeRoom(int more) {
    if (dropped > 0 || length + more > maxBytes) {
      dropped += more;
      return false;
    }
    text = Arrays.copyOf(text, Math.min(maxBytes, 2 * (length + more)));
    return true;
  }

  private int peek() throws IOException {
    return at < limit || fill() ? input[at] & 0xFF : END;
  }

  /** Reads what has arrived and no more, so that a pipe's records are not held back. */
  private boolean fill() throws IOException {
    System.arraycopy(input, at, input, 0, limit - at);
    limit -= at;
    at = 0;
    int read = in.read(input, limit, input.length - limit);
    limit += Math.max(read, 0);
    return read > 0;
  }
}
