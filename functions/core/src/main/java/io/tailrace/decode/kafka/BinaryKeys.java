package io.tailrace.decode.kafka;

import io.tailrace.cache.BoundedCache;
import io.tailrace.decode.connect.ConnectValue;
import io.tailrace.decode.read.LastingNotes;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.decode.registry.FramedContents;
import io.tailrace.decode.registry.Framing;
import io.tailrace.json.Fields;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells a key that names its schema from a plain binary one, such as a long, a UUID or a hash,
 * whose first bytes can be the same by chance. A row that repeats the key decides it. A tombstone
 * has no row, so what a topic's rows have shown is kept in a checkpoint.
 */
final class BinaryKeys {
  /** What a topic's binary keys have been. The names are stored. */
  private enum Seen {
    NOTHING,
    PLAIN,
    FRAMED,
    /** They came with framed values that could not be read. */
    UNREAD
  }

  private static final String NOTE = "binary-keys ";

  private final FramedContents framed;
  private final LastingNotes notes = new LastingNotes();
  private final BoundedCache<String, Seen> noted = new BoundedCache<>();

  /** Another process may write a note, so one that was only read lasts for one delivery. */
  private final BoundedCache<String, Seen> fetched = new BoundedCache<>();

  BinaryKeys(FramedContents framed) {
    this.framed = framed;
  }

  void begin() {
    fetched.clear();
  }

  /** Notes a key whose framed value was set aside, so that its tombstone waits with it. */
  void sawUnread(String topic, byte[] key, DecodeContext sink) {
    notes.repeatLost(sink);
    if (Framing.ofPrefix(key) != null && seen(topic, sink) == Seen.NOTHING) {
      note(topic, Seen.UNREAD, sink);
    }
  }

  /** The key of a record that has a value, or null if the key is plain. */
  @Nullable ConnectValue ofRow(
      String topic, byte[] key, Fields value, boolean valueIsFramed, DecodeContext sink) {
    Framing framing = Framing.ofPrefix(key);
    boolean settled = noted.find(topic) == Seen.FRAMED && !hasPlainLength(key);
    ConnectValue read =
        framing == null || (!settled && repeats(value, plainReadings(key)))
            ? null
            : tryFramed(topic, framing, key, value, valueIsFramed, sink);
    if (read != null || hasControlByte(key)) {
      note(topic, read == null ? Seen.PLAIN : Seen.FRAMED, sink);
    }
    return read;
  }

  private @Nullable ConnectValue tryFramed(
      String topic,
      Framing framing,
      byte[] key,
      Fields value,
      boolean valueIsFramed,
      DecodeContext sink) {
    ConnectValue read;
    try {
      read = framed.read(framing, key);
    } catch (InvalidValue | Unreadable e) {
      Seen seen = seen(topic, sink);
      if (seen == Seen.FRAMED || (seen != Seen.PLAIN && valueIsFramed && !hasPlainLength(key))) {
        throw e;
      }
      return null;
    }
    // The three bytes that follow a prefix in a long are often valid Avro.
    if (!hasPlainLength(key) || repeats(value, firstValue(read))) {
      return read;
    }
    Seen seen = seen(topic, sink);
    return seen == Seen.FRAMED || (seen != Seen.PLAIN && valueIsFramed) ? read : null;
  }

  /** The key of a tombstone, or null if it is plain. */
  @Nullable ConnectValue ofTombstone(String topic, byte[] key, DecodeContext sink) {
    Framing framing = Framing.ofPrefix(key);
    if (framing == null || (hasPlainLength(key) && seen(topic, sink) == Seen.PLAIN)) {
      return null;
    }
    try {
      return framed.read(framing, key);
    } catch (InvalidValue | Unreadable e) {
      Seen seen = seen(topic, sink);
      if (seen == Seen.PLAIN
          || (seen == Seen.NOTHING && hasPlainLength(key) && !framed.hasRegistryFor(framing))) {
        return null;
      }
      throw e;
    }
  }

  /** Text keys are never mistaken for framed ones, so their topics need no note. */
  private static boolean hasControlByte(byte[] key) {
    for (byte each : key) {
      if (each >= 0 && each < '\t') {
        return true;
      }
    }
    return false;
  }

  /** Whether it is as long as a long, a double or a UUID. */
  private static boolean hasPlainLength(byte[] key) {
    return key.length == Long.BYTES || key.length == 2 * Long.BYTES;
  }

  /** The JSON values that a plain key of these bytes could stand for. */
  private static List<?> plainReadings(byte[] key) {
    ByteBuffer bytes = ByteBuffer.wrap(key);
    String base64 = Base64.getEncoder().encodeToString(key);
    return switch (key.length) {
      case Long.BYTES -> List.of(bytes.getLong(), base64);
      case 2 * Long.BYTES -> List.of(new UUID(bytes.getLong(), bytes.getLong()).toString(), base64);
      default -> List.of(base64);
    };
  }

  private static List<?> firstValue(ConnectValue key) {
    Object first =
        key.payload() instanceof Fields fields && fields.size() > 0
            ? fields.value(0)
            : key.payload();
    return first == null ? List.of() : List.of(first);
  }

  /** Whether a flat row, or a row of an envelope, has one of these values. */
  private static boolean repeats(Fields record, List<?> wanted) {
    return holds(record.section("after"), wanted)
        || holds(record.section("before"), wanted)
        || holds(record, wanted);
  }

  private static boolean holds(Fields row, List<?> wanted) {
    for (int i = 0; i < row.size(); i++) {
      Object value = row.value(i);
      if (value != null && wanted.contains(value)) {
        return true;
      }
    }
    return false;
  }

  private void note(String topic, Seen seen, DecodeContext sink) {
    if (noted.find(topic) == seen) {
      notes.repeatLost(sink);
    } else {
      notes.write(NOTE + topic, noted.keep(topic, seen, topic.length()).name(), sink);
    }
  }

  private Seen seen(String topic, DecodeContext sink) {
    Seen known = noted.find(topic);
    known = known != null ? known : fetched.find(topic);
    if (known != null) {
      return known;
    }
    String stored = sink.checkpoints().read(NOTE + topic).orElse("");
    return fetched.keep(
        topic,
        Stream.of(Seen.values())
            .filter(seen -> seen.name().equals(stored))
            .findAny()
            .orElse(Seen.NOTHING),
        topic.length());
  }
}
