package io.tailrace.decode.kafka;

import io.tailrace.json.JsonValues;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Walks the outer JSON of a Lambda event. A JSON parser has to look at every byte of a string, and
 * nearly all of an event is strings whose start is already known and can be jumped over.
 */
final class EventScanner {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final int MAX_PLAIN_DIGITS = 18;

  /** Small enough to stay in the processor's cache, which a whole event is not. */
  private static final int WINDOW = 128 << 10;

  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  private final InputStream event;
  private byte[] bytes = new byte[WINDOW];
  private int forgotten;
  private int limit;
  private int at;
  private boolean escaped;

  EventScanner(InputStream event) {
    this.event = event;
    at = continuesWith(0, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
  }

  /** Makes room for more of the event. Positions from before no longer hold. */
  void forgetPassed() {
    if (at > bytes.length / 2) {
      System.arraycopy(bytes, at, bytes, 0, limit - at);
      forgotten += at;
      limit -= at;
      at = 0;
    }
  }

  /** Whether the event has a byte at this position, which is then in the window. */
  private boolean has(int position) {
    return position < limit || readUpTo(position);
  }

  private boolean readUpTo(int position) {
    try {
      while (limit <= position) {
        if (forgotten + limit >= KafkaEvents.MAX_EVENT_BYTES) {
          throw new NotAKafkaEvent(
              "it is larger than " + (KafkaEvents.MAX_EVENT_BYTES >> 20) + " MB");
        }
        bytes = limit < bytes.length ? bytes : Arrays.copyOf(bytes, 2 * limit);
        int read = event.read(bytes, limit, Math.min(bytes.length - limit, WINDOW / 4));
        if (read < 0) {
          return false;
        }
        limit += read;
      }
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the event", e);
    }
  }

  private boolean continuesWith(int from, byte[] expected) {
    int to = from + expected.length;
    return has(to - 1) && Arrays.equals(bytes, from, to, expected, 0, expected.length);
  }

  /** Where the next token starts. */
  int position() {
    while (has(at) && bytes[at] >= 0 && bytes[at] <= ' ') {
      at++;
    }
    return at;
  }

  int placeInEvent() {
    return forgotten + at;
  }

  byte[] copy(int from, int to) {
    return Arrays.copyOfRange(bytes, from, to);
  }

  /** These bytes of the window, until it next moves. */
  ByteBuffer view(int from, int to) {
    return ByteBuffer.wrap(bytes, from, to - from);
  }

  /** Reads the value that was passed since this position. */
  @Nullable Object parseSince(int from) {
    return JsonValues.parse(bytes, from, at);
  }

  /** Whether the string that comes next starts with these characters. */
  boolean continuesString(byte[] start) {
    return continuesWith(at + 1, start);
  }

  /** Where the last token ended. */
  int end() {
    return at;
  }

  boolean isAt(char token) {
    return has(position()) && bytes[at] == token;
  }

  /** Enters an object or array, and tells whether it has a first member. */
  boolean enter(char open, char close) {
    expect(open);
    return !take(close);
  }

  /** Tells whether another member follows, and leaves the object or array if not. */
  boolean next(char close) {
    if (take(',')) {
      return true;
    }
    expect(close);
    return false;
  }

  /** Reads a member's name and returns its index among the given ones, or -1. */
  int name(byte[]... names) {
    int from = position() + 1;
    skipString(0);
    int to = at - 1;
    expect(':');
    for (int i = 0; i < names.length; i++) {
      if (names[i].length == to - from && Arrays.equals(bytes, from, to, names[i], 0, to - from)) {
        return i;
      }
    }
    return -1;
  }

  /** Passes a string whose first characters are known to be plain. */
  void skipString(int knownLength) {
    expect('"');
    escaped = false;
    at = nextQuoteOrEscape(at + knownLength);
    while (bytes[at] == '\\') {
      escaped = true;
      at = nextQuoteOrEscape(at + 2);
    }
    at++;
  }

  /** Whether the last string held an escape. */
  boolean wasEscaped() {
    return escaped;
  }

  /** Passes the next value if it repeats this string or array. */
  boolean skipRepeat(byte[] json) {
    boolean same =
        json.length > 0 && (json[0] == '"' || json[0] == '[') && continuesWith(position(), json);
    at += same ? json.length : 0;
    return same;
  }

  /** Passes any value, checking only that its brackets balance. */
  void skipValue() {
    int depth = 0;
    do {
      if (isAt('"')) {
        skipString(0);
      } else if (take('{') || take('[')) {
        depth++;
      } else if (depth > 0 && (take('}') || take(']'))) {
        depth--;
      } else if (depth == 0 || !(take(',') || take(':'))) {
        skipLiteral();
      }
    } while (depth > 0);
  }

  /** Reads any value in full. */
  @Nullable Object value() {
    int from = position();
    skipValue();
    long number = 0;
    for (int i = from; i < at; i++) {
      int digit = bytes[i] - '0';
      if (digit < 0 || digit > 9 || at - from > MAX_PLAIN_DIGITS) {
        return parseSince(from);
      }
      number = number * 10 + digit;
    }
    return number;
  }

  void expectEnd() {
    if (has(position())) {
      throw malformed();
    }
  }

  private void skipLiteral() {
    int from = at;
    while (has(at) && (Character.isLetterOrDigit(bytes[at]) || "+-.".indexOf(bytes[at]) >= 0)) {
      at++;
    }
    if (at == from) {
      throw malformed();
    }
  }

  private int nextQuoteOrEscape(int from) {
    int i = from;
    while (has(i + Long.BYTES - 1)) {
      byte[] window = bytes;
      for (int last = limit - Long.BYTES; i <= last; i += Long.BYTES) {
        long word = (long) WORDS.get(window, i);
        long hits = zeroBytes(word ^ ('"' * EACH_BYTE)) | zeroBytes(word ^ ('\\' * EACH_BYTE));
        if (hits != 0) {
          return i + Long.numberOfTrailingZeros(hits) / Byte.SIZE;
        }
      }
    }
    for (; i < limit; i++) {
      if (bytes[i] == '"' || bytes[i] == '\\') {
        return i;
      }
    }
    at = limit;
    throw malformed();
  }

  /** Sets the top bit of the lowest byte that is zero, and of none below it. */
  private static long zeroBytes(long word) {
    return (word - EACH_BYTE) & ~word & (EACH_BYTE << 7);
  }

  private boolean take(char token) {
    boolean found = isAt(token);
    at += found ? 1 : 0;
    return found;
  }

  private void expect(char token) {
    if (!take(token)) {
      throw malformed();
    }
  }

  private NotAKafkaEvent malformed() {
    return new NotAKafkaEvent(
        has(at)
            ? "its JSON has the wrong form at byte " + placeInEvent()
            : "its JSON ends too early");
  }
}
