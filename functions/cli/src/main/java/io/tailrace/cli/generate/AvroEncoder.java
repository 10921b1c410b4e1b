package io.tailrace.cli.generate;

import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns what Kafka Connect's JSON converter wrote into what an Avro converter would have. It may be
 * used from many threads.
 */
public final class AvroEncoder {
  /** A key or value in Avro's binary encoding. */
  public record Encoded(Schema schema, byte[] body) {}

  private final ToIntFunction<String> registry;
  private final Map<Fields, Schema> schemas = new ConcurrentHashMap<>();
  private final Map<Schema, Integer> ids = new ConcurrentHashMap<>();

  /** The registry is given the text of each new schema, and returns its id. */
  public AvroEncoder(ToIntFunction<String> registry) {
    this.registry = registry;
  }

  /** The same record, with its key and value as Avro in Confluent's framing. */
  public ConsumerRecord<byte[], byte[]> framed(ConsumerRecord<byte[], byte[]> json) {
    return new ConsumerRecord<>(
        json.topic(),
        json.partition(),
        json.offset(),
        json.timestamp(),
        json.timestampType(),
        ConsumerRecord.NULL_SIZE,
        ConsumerRecord.NULL_SIZE,
        framed(json.key()),
        framed(json.value()),
        json.headers(),
        Optional.empty());
  }

  /** A key or value as Avro in Confluent's framing. The JSON must have its schema beside it. */
  public byte @Nullable [] framed(byte @Nullable [] json) {
    if (json == null) {
      return null;
    }
    Encoded encoded = encode(json);
    int id =
        ids.computeIfAbsent(encoded.schema(), schema -> registry.applyAsInt(schema.toString()));
    return ByteBuffer.allocate(1 + Integer.BYTES + encoded.body().length)
        .put((byte) 0)
        .putInt(id)
        .put(encoded.body())
        .array();
  }

  public Encoded encode(byte[] json) {
    if (!(JsonValues.parse(json) instanceof Fields record) || record.object("schema") == null) {
      throw new IllegalArgumentException("Only JSON with a schema can be turned into Avro");
    }
    Schema schema =
        schemas.computeIfAbsent(
            record.section("schema"), connect -> schema(connect, new HashMap<>()));
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    try {
      write(schema, record.value("payload"), EncoderFactory.get().directBinaryEncoder(body, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Encoded(schema, body.toByteArray());
  }

  private static Schema schema(Fields connect, Map<String, Schema> records) {
    Schema type = records.get(connect.text("name"));
    if (type == null) {
      type = structure(connect, records);
      if (connect.has("name")) {
        type.addProp("connect.name", connect.text("name"));
      }
      Fields parameters = connect.section("parameters");
      if (parameters.size() > 0) {
        Map<String, String> texts = new LinkedHashMap<>();
        IntStream.range(0, parameters.size())
            .mapToObj(parameters::name)
            .forEach(name -> texts.put(name, parameters.text(name)));
        type.addProp("connect.parameters", texts);
      }
    }
    if (!Objects.equals(connect.value("optional"), true)) {
      return type;
    }
    // A default must have the type of the first branch.
    Schema absent = Schema.create(Schema.Type.NULL);
    return constant(connect) != null
        ? Schema.createUnion(type, absent)
        : Schema.createUnion(absent, type);
  }

  private static Schema structure(Fields connect, Map<String, Schema> records) {
    String type = connect.text("type");
    return switch (type) {
      case "int8", "int16" -> {
        Schema small = Schema.create(Schema.Type.INT);
        small.addProp("connect.type", type);
        yield small;
      }
      case "int32" -> Schema.create(Schema.Type.INT);
      case "int64" -> Schema.create(Schema.Type.LONG);
      case "array" -> Schema.createArray(schema(connect.section("items"), records));
      case "map" -> Schema.createMap(schema(connect.section("values"), records));
      case "struct" -> record(connect, records);
      default -> Schema.create(Schema.Type.valueOf(type.toUpperCase(Locale.ROOT)));
    };
  }

  private static Schema record(Fields connect, Map<String, Schema> records) {
    String name = connect.has("name") ? connect.text("name") : "ConnectDefault" + records.size();
    Schema record = Schema.createRecord(name.replaceAll("[^\\w.]", "_"), null, null, false);
    records.put(name, record);
    List<Schema.Field> fields = new ArrayList<>();
    for (Object each : JsonValues.items(connect.value("fields"))) {
      Fields field = (Fields) each;
      Schema type = schema(field, records);
      Object constant = constant(field);
      fields.add(
          new Schema.Field(
              field.text("field"),
              type,
              null,
              constant == null && type.isUnion() ? JsonProperties.NULL_VALUE : constant));
    }
    record.setFields(fields);
    return record;
  }

  /** A field's default, as Avro's library takes it. */
  private static @Nullable Object constant(Fields field) {
    Object json = field.value("default");
    if (json == null) {
      return null;
    }
    return switch (field.text("type")) {
      case "int8", "int16", "int32" -> ((Long) json).intValue();
      case "float", "double" -> Double.valueOf(JsonValues.text(json));
      case "bytes" -> JsonValues.base64(json);
      case "int64", "string", "boolean" -> json;
      default -> null;
    };
  }

  private static void write(Schema schema, @Nullable Object json, Encoder out) throws IOException {
    if (schema.isUnion()) {
      int absent = schema.getIndexNamed("null");
      out.writeIndex(json == null ? absent : 1 - absent);
      if (json != null) {
        write(schema.getTypes().get(1 - absent), json, out);
      }
      return;
    }
    Objects.requireNonNull(json, "A field that is not optional has no value");
    switch (schema.getType()) {
      case BOOLEAN -> out.writeBoolean((Boolean) json);
      case INT, LONG -> out.writeLong((Long) json);
      case FLOAT -> out.writeFloat(Float.parseFloat(JsonValues.text(json)));
      case DOUBLE -> out.writeDouble(Double.parseDouble(JsonValues.text(json)));
      case BYTES -> out.writeBytes(JsonValues.base64(json));
      case ARRAY -> writeArray(schema.getElementType(), JsonValues.items(json), out);
      case MAP -> writeMap(schema.getValueType(), (Fields) json, out);
      case RECORD -> {
        for (Schema.Field field : schema.getFields()) {
          write(field.schema(), ((Fields) json).value(field.name()), out);
        }
      }
      default -> out.writeString((String) json);
    }
  }

  private static void writeArray(Schema type, List<?> items, Encoder out) throws IOException {
    out.writeArrayStart();
    out.setItemCount(items.size());
    for (Object item : items) {
      out.startItem();
      write(type, item, out);
    }
    out.writeArrayEnd();
  }

  private static void writeMap(Schema type, Fields members, Encoder out) throws IOException {
    out.writeMapStart();
    out.setItemCount(members.size());
    for (int i = 0; i < members.size(); i++) {
      out.startItem();
      out.writeString(members.name(i));
      write(type, members.value(i), out);
    }
    out.writeMapEnd();
  }
}
