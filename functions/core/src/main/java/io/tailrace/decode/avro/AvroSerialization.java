package io.tailrace.decode.avro;

import io.tailrace.decode.avro.AvroInput.Reader;
import io.tailrace.decode.connect.ConnectSchema;
import io.tailrace.decode.connect.ConnectValue;
import io.tailrace.decode.connect.Serialization;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.InvalidValue;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Reads the keys or values that were written with one Avro schema. */
public final class AvroSerialization implements Serialization {
  // Fitted to the heap that Debezium's envelopes take, from 30 to 1,000 columns.
  private static final int BYTES_PER_CHARACTER = 8;
  private static final int BYTES_PER_TYPE = 512;

  private final Schema schema;
  private final Reader<ConnectValue> reader;
  private final long weight;
  private final boolean lacksLength;

  /**
   * Prepares a schema.
   *
   * @param references the schemas of the named types that it uses, each after those it uses itself
   * @param fromConfluent whether Confluent's serializer is known to have written the records
   * @throws InvalidValue if it is no valid schema, or is past a limit
   */
  public AvroSerialization(String text, List<String> references, boolean fromConfluent) {
    schema = parse(text, references);
    lacksLength = fromConfluent && schema.getType() == Schema.Type.BYTES;
    AvroSchemas schemas = new AvroSchemas();
    AvroReaders readers = new AvroReaders();
    // A union at the top is an optional row, or the kinds of record that share a topic.
    List<Reader<ConnectValue>> branches = new ArrayList<>();
    for (Schema branch : schema.isUnion() ? schema.getTypes() : List.of(schema)) {
      Fields definition = schemas.translate(branch);
      ConnectSchema connect = new ConnectSchema(definition);
      Reader<@Nullable Object> payload = readers.of(branch);
      branches.add(in -> new ConnectValue(connect, payload.read(in), definition));
    }
    reader =
        schema.isUnion()
            ? in -> branches.get(in.readIndex(branches.size())).read(in)
            : branches.get(0);
    long characters = text.length() + references.stream().mapToLong(String::length).sum();
    weight = BYTES_PER_CHARACTER * characters + (long) BYTES_PER_TYPE * schemas.types();
  }

  private static Schema parse(String text, List<String> references) {
    // Converters write names and defaults that the specification forbids. Neither harms reading.
    Schema.Parser parser =
        new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    try {
      references.forEach(parser::parse);
      return parser.parse(text);
    } catch (RuntimeException | StackOverflowError e) {
      // The parser's message quotes the schema, whose defaults are values.
      throw new InvalidValue("its schema is not valid Avro");
    }
  }

  /** Roughly the bytes that it takes, which is what it weighs in a cache. */
  public long weight() {
    return weight;
  }

  @Override
  public ConnectValue read(byte[] bytes) {
    try {
      return lacksLength ? readWithoutLength(bytes) : read(new AvroInput(bytes), true);
    } catch (InvalidValue e) {
      if (schema.getType() != Schema.Type.BYTES) {
        throw e;
      }
      return readWithoutLength(bytes);
    }
  }

  /** Confluent's serializer leaves out the length of a key or value that is only bytes. */
  private ConnectValue readWithoutLength(byte[] bytes) {
    return read(new AvroInput(encode(ByteBuffer.wrap(bytes))), true);
  }

  ConnectValue read(AvroInput in, boolean last) {
    return in.readRecord(reader, last);
  }

  /** Reads Avro's JSON encoding, which Apicurio's serializer can be set to write. */
  public ConnectValue readJsonEncoding(byte[] json) {
    // This holds the text to the limits on nesting and on the number of values.
    JsonValues.parse(json);
    // The fast reader would load any Java class that the schema names.
    GenericData data = new GenericData().setFastReaderEnabled(false);
    try {
      return read(
          encode(
              new GenericDatumReader<Object>(schema, schema, data)
                  .read(
                      null,
                      DecoderFactory.get().jsonDecoder(schema, new ByteArrayInputStream(json)))));
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw AvroInput.damaged();
    }
  }

  private byte[] encode(Object datum) {
    ByteArrayOutputStream binary = new ByteArrayOutputStream();
    try {
      new GenericDatumWriter<Object>(schema)
          .write(datum, EncoderFactory.get().directBinaryEncoder(binary, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return binary.toByteArray();
  }
}
