package io.tailrace.decode.kafka;

import io.tailrace.decode.connect.ConnectValue;
import io.tailrace.decode.connect.ContentReader;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.decode.registry.FramedContents;
import io.tailrace.decode.registry.Framing;
import io.tailrace.decode.registry.SchemaRegistry;
import io.tailrace.json.Fields;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses the keys and values of Kafka records, each in the serialisation that it shows. */
final class MessageContents {
  /** A record's parsed key and value. */
  record Parsed(ConnectValue key, ConnectValue value) {}

  private final ContentReader keys = new ContentReader();
  private final ContentReader values = new ContentReader();
  private final FramedContents framed;
  private final BinaryKeys binaryKeys;
  private SchemaHeaders keyHeaders = SchemaHeaders.NONE;
  private SchemaHeaders valueHeaders = SchemaHeaders.NONE;

  MessageContents(SchemaRegistry registry) {
    framed = new FramedContents(registry);
    binaryKeys = new BinaryKeys(framed);
  }

  /** A reader that can jump over the JSON schemas which these contents have met. */
  EventReader open(InputStream event) {
    return new EventReader(event, keys, values);
  }

  void begin() {
    framed.begin();
    binaryKeys.begin();
  }

  /** Takes the headers of the records that follow. */
  void use(List<Message.Header> headers) {
    keyHeaders = SchemaHeaders.of(headers, "key");
    valueHeaders = SchemaHeaders.of(headers, "value");
  }

  /** Throws {@link InvalidValue} or {@link Unreadable} if the record is to be set aside. */
  Parsed parse(
      String topic, @Nullable RawContent key, @Nullable RawContent value, DecodeContext sink) {
    Framing framing = value == null ? null : framing(value);
    ConnectValue row;
    if (value == null) {
      row = ConnectValue.NULL;
    } else if (framing == null) {
      row = framed.unwrap(value.read(values));
    } else {
      try {
        row = framed.read(framing, value.whole());
      } catch (InvalidValue | Unreadable e) {
        if (key != null) {
          binaryKeys.sawUnread(topic, key.whole(), sink);
        }
        throw e;
      }
    }
    return new Parsed(
        key == null ? ConnectValue.NULL : key(topic, key, row, framing != null, sink), row);
  }

  /** A known prefix is the start of JSON, so it need not be joined to the rest for this. */
  private @Nullable Framing framing(RawContent value) {
    Framing named = valueHeaders.nameSchema() ? valueHeaders.framing(value.whole()) : null;
    return named != null || value.prefix() != null ? named : Framing.ofPrefix(value.rest());
  }

  private ConnectValue key(
      String topic, RawContent key, ConnectValue value, boolean valueIsFramed, DecodeContext sink) {
    Framing named = keyHeaders.nameSchema() ? keyHeaders.framing(key.whole()) : null;
    ConnectValue read = null;
    if (named != null) {
      read = framed.read(named, key.whole());
    } else if (key.prefix() == null && key.rest().length > 0 && key.rest()[0] != '{') {
      read =
          value.payload() instanceof Fields row
              ? binaryKeys.ofRow(topic, key.rest(), row, valueIsFramed, sink)
              : binaryKeys.ofTombstone(topic, key.rest(), sink);
    }
    return read != null ? read : framed.unwrap(key.read(keys::readKey));
  }
}
