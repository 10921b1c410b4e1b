package io.tailrace.decode;

import io.tailrace.decode.kafka.Message;
import io.tailrace.decode.kafka.MessageDecoder;
import io.tailrace.decode.registry.RegisteredSchema;
import io.tailrace.decode.registry.SchemaId;
import io.tailrace.decode.registry.SchemaRegistry;
import io.tailrace.rules.Rules;
import io.tailrace.testing.AvroBytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A topic and its registry, both in memory. */
final class FramedTopic implements SchemaRegistry {
  final List<SchemaId> fetched = new ArrayList<>();
  private final List<RegisteredSchema> schemas = new ArrayList<>();
  private final MessageDecoder decoder = new MessageDecoder(Rules.NONE, this);
  private long offset;

  int register(String avro) {
    return register(RegisteredSchema.AVRO, avro);
  }

  int register(String type, String text) {
    schemas.add(new RegisteredSchema(type, text, List.of()));
    return schemas.size();
  }

  Message message(byte[] key, byte[] value, Message.Header... headers) {
    return new Message("cdc.shop.items", 0, offset += 2, 0, key, value, List.of(headers));
  }

  Decoded decode(Message... messages) {
    Decoded decoded = new Decoded();
    decoder.decode(List.of(messages), decoded);
    return decoded;
  }

  Decoded decode(String schema, byte[] body) {
    return decode(message(null, AvroBytes.confluent(register(schema), body)));
  }

  @Override
  public boolean serves(SchemaId id) {
    return true;
  }

  @Override
  public Optional<RegisteredSchema> find(SchemaId id) {
    fetched.add(id);
    return id.low() >= 1 && id.low() <= schemas.size()
        ? Optional.of(schemas.get((int) id.low() - 1))
        : Optional.empty();
  }
}
