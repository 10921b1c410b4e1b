package io.tailrace.decode.avro;

import io.tailrace.decode.avro.AvroInput.Reader;
import io.tailrace.json.Fields;
import io.tailrace.json.Numeral;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberOutput;

/** Builds the readers that turn Avro values into the JSON values that Kafka Connect would write. */
final class AvroReaders {
  /** A record's reader is known before those of its fields, since a record may contain itself. */
  private final IdentityHashMap<Schema, Reader<@Nullable Object>> records = new IdentityHashMap<>();

  @SuppressWarnings("NullAway") // It does not read the annotation on a type argument.
  Reader<@Nullable Object> of(Schema schema) {
    return switch (schema.getType()) {
      case NULL -> in -> null;
      case BOOLEAN -> AvroInput::readBoolean;
      case INT -> AvroInput::readInt;
      case LONG -> AvroInput::readLong;
      case FLOAT -> in -> json(in.readFloat());
      case DOUBLE -> in -> json(in.readDouble());
      case STRING -> AvroInput::readString;
      case BYTES -> binary(schema, AvroInput::readBytes);
      case FIXED -> binary(schema, in -> in.readFixed(schema.getFixedSize()));
      case ENUM -> symbol(schema.getEnumSymbols());
      case ARRAY ->
          AvroSchemas.isMapEntry(schema.getElementType())
              ? entries(schema.getElementType())
              : array(of(schema.getElementType()));
      case MAP -> object(AvroInput::readString, of(schema.getValueType()));
      case UNION -> union(schema);
      case RECORD -> records.containsKey(schema) ? records.get(schema) : record(schema);
    };
  }

  /** JSON has no NaN or infinity, so those are strings. */
  static Object json(float number) {
    return Float.isFinite(number)
        ? new Numeral(NumberOutput.toString(number, true))
        : Float.toString(number);
  }

  static Object json(double number) {
    return Double.isFinite(number)
        ? new Numeral(NumberOutput.toString(number, true))
        : Double.toString(number);
  }

  static String json(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  private static Reader<@Nullable Object> binary(Schema schema, Reader<byte[]> bytes) {
    return switch (AvroSchemas.logicalType(schema)) {
      case "uuid" ->
          in -> {
            ByteBuffer halves = ByteBuffer.wrap(bytes.read(in));
            return new UUID(halves.getLong(), halves.getLong()).toString();
          };
      case "duration" ->
          in -> interval(ByteBuffer.wrap(bytes.read(in)).order(ByteOrder.LITTLE_ENDIAN));
      case "big-decimal" ->
          in -> {
            AvroInput parts = new AvroInput(bytes.read(in));
            String unscaled = json(parts.readBytes());
            long scale = parts.readInt();
            in.countImpliedText(Math.abs(scale));
            return new Fields().add("scale", scale).add("value", unscaled);
          };
      default -> in -> json(bytes.read(in));
    };
  }

  private static String interval(ByteBuffer parts) {
    long months = Integer.toUnsignedLong(parts.getInt());
    long days = Integer.toUnsignedLong(parts.getInt());
    BigDecimal seconds = BigDecimal.valueOf(Integer.toUnsignedLong(parts.getInt()), 3);
    return "P" + months + "M" + days + "DT" + seconds + "S";
  }

  private static Reader<@Nullable Object> symbol(List<String> symbols) {
    return in -> {
      String symbol = symbols.get(in.readIndex(symbols.size()));
      in.countImpliedText(symbol.length());
      return symbol;
    };
  }

  private static Reader<@Nullable Object> array(Reader<@Nullable Object> item) {
    return in -> {
      List<@Nullable Object> items = new ArrayList<>();
      in.enter();
      for (long count = in.readBlock(); count > 0; count = in.readBlock()) {
        for (long i = 0; i < count; i++) {
          items.add(item.read(in));
        }
      }
      in.leave();
      return items;
    };
  }

  private static Reader<@Nullable Object> object(
      Reader<@Nullable Object> key, Reader<@Nullable Object> value) {
    return in -> {
      Fields members = new Fields();
      in.enter();
      for (long count = in.readBlock(); count > 0; count = in.readBlock()) {
        for (long i = 0; i < count; i++) {
          members.add(String.valueOf(key.read(in)), value.read(in));
        }
      }
      in.leave();
      return members;
    };
  }

  /** Connect's JSON has a map with string keys as an object, and any other as pairs. */
  private Reader<@Nullable Object> entries(Schema entry) {
    Schema keys = entry.getFields().get(0).schema();
    Reader<@Nullable Object> key = of(keys);
    Reader<@Nullable Object> value = of(entry.getFields().get(1).schema());
    return AvroSchemas.branches(keys).stream()
            .allMatch(branch -> branch.getType() == Schema.Type.STRING)
        ? object(key, value)
        : array(in -> Arrays.<@Nullable Object>asList(key.read(in), value.read(in)));
  }

  private Reader<@Nullable Object> union(Schema union) {
    boolean mixed = AvroSchemas.branches(union).size() > 1;
    List<Reader<@Nullable Object>> branches = new ArrayList<>();
    for (Schema branch : union.getTypes()) {
      boolean named = mixed && branch.getType() != Schema.Type.NULL;
      branches.add(
          named ? struct(new String[] {branch.getFullName()}, List.of(of(branch))) : of(branch));
    }
    return in -> branches.get(in.readIndex(branches.size())).read(in);
  }

  private Reader<@Nullable Object> record(Schema record) {
    String[] names =
        record.getFields().stream().map(field -> field.name().intern()).toArray(String[]::new);
    List<Reader<@Nullable Object>> fields = new ArrayList<>();
    Reader<@Nullable Object> reader = struct(names, fields);
    records.put(record, reader);
    record.getFields().forEach(field -> fields.add(of(field.schema())));
    return reader;
  }

  private static Reader<@Nullable Object> struct(
      String[] names, List<Reader<@Nullable Object>> fields) {
    long namesLength = Stream.of(names).mapToLong(String::length).sum();
    return in -> {
      in.enter();
      in.countValues(names.length);
      in.countImpliedText(namesLength);
      @Nullable Object[] values = new Object[names.length];
      for (int i = 0; i < values.length; i++) {
        values[i] = fields.get(i).read(in);
      }
      in.leave();
      return Fields.of(names, values);
    };
  }
}
