package io.tailrace.decode.kafka;

import io.tailrace.decode.connect.PlainKey;
import io.tailrace.decode.read.KeptBytes;
import io.tailrace.decode.registry.Framing;
import io.tailrace.decode.registry.SchemaRegistry;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.Change;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Origin;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Rejection;
import io.tailrace.model.SourceTable;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows people what a set-aside Kafka record holds, where its bytes alone do not. */
public final class FramedRecords {
  private FramedRecords() {}

  /**
   * The key and value as JSON, if the record names a schema.
   *
   * @throws RuntimeException with a message that says why they cannot be read
   */
  public static Optional<String> asJson(RawRecord kept, SchemaRegistry registry) {
    if (!kept.format().equals(Message.FORMAT)
        || !(JsonValues.parse(kept.content()) instanceof Fields dump)) {
      return Optional.empty();
    }
    Message message = Message.fromDump(dump);
    boolean framed =
        Stream.of(message.key(), message.value())
                .anyMatch(bytes -> bytes != null && Framing.ofPrefix(bytes) != null)
            || Stream.of("key", "value")
                .anyMatch(part -> SchemaHeaders.of(message.headers(), part).nameSchema());
    if (!framed) {
      return Optional.empty();
    }
    MessageContents contents = new MessageContents(registry);
    contents.use(message.headers());
    MessageContents.Parsed parsed =
        contents.parse(
            message.topic(),
            RawContent.of(message.key()),
            RawContent.of(message.value()),
            new NoSink());
    Object key =
        parsed.key().payload() instanceof PlainKey plain
            ? KeptBytes.toJson(plain.bytes())
            : parsed.key().payload();
    return Optional.of(
        JsonValues.write(new Fields().add("key", key).add("value", parsed.value().payload())));
  }

  /** Parsing emits nothing, and without checkpoints it judges a key by its own record alone. */
  private static final class NoSink implements DecodeContext {
    @Override
    public void accept(Change change) {}

    @Override
    public void reject(Origin origin, @Nullable SourceTable table, Rejection rejection) {}
  }
}
