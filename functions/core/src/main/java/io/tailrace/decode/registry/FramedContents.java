package io.tailrace.decode.registry;

import io.tailrace.cache.BoundedCache;
import io.tailrace.decode.avro.AvroSerialization;
import io.tailrace.decode.connect.ConnectSchema;
import io.tailrace.decode.connect.ConnectValue;
import io.tailrace.decode.connect.ContentReader;
import io.tailrace.decode.connect.Serialization;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Rejection.Reason;
import java.util.Optional;

/** Reads the keys and values that name a schema, which it fetches once. One thread at a time. */
public final class FramedContents {
  /** An eighth of the heap, and at least 32 MB. A Debezium table of 30 columns takes 100 KB. */
  private static final long CAPACITY = Math.max(32 << 20, Runtime.getRuntime().maxMemory() / 8);

  private static final long BYTES_PER_JSON_CHARACTER = 8;

  private final SchemaRegistry registry;
  private final ContentReader json = new ContentReader();
  private final BoundedCache<SchemaId, Serialization> known = new BoundedCache<>(CAPACITY);
  private final BoundedCache<SchemaId, Unreadable> unknown = new BoundedCache<>();

  public FramedContents(SchemaRegistry registry) {
    this.registry = registry;
  }

  /** Starts a delivery, before which the registry may have gained the schemas that it lacked. */
  public void begin() {
    unknown.clear();
  }

  public boolean hasRegistryFor(Framing framing) {
    return registry.serves(framing.id());
  }

  /** Throws {@link InvalidValue} or {@link Unreadable} if the record is to be set aside. */
  public ConnectValue read(Framing framing, byte[] bytes) {
    Serialization serialization = serialization(framing.id());
    return framing.encoding() == Framing.Encoding.AVRO_JSON
            && serialization instanceof AvroSerialization avro
        ? avro.readJsonEncoding(bytes)
        : serialization.read(framing.body(bytes));
  }

  /** Apicurio's ExtJsonConverter writes a schema's id beside the payload. Any other value stays. */
  public ConnectValue unwrap(ConnectValue value) {
    if (value.payload() instanceof Fields wrapper
        && wrapper.size() == 2
        && value.definition() == null
        && wrapper.value("schemaId") instanceof Long number
        && wrapper.object("payload") != null) {
      SchemaId id = SchemaId.of(SchemaId.Kind.APICURIO_GLOBAL, number);
      if (registry.serves(id)) {
        return serialization(id).read(JsonValues.writeBytes(wrapper.section("payload")));
      }
    }
    return value;
  }

  private Serialization serialization(SchemaId id) {
    Serialization found = known.find(id);
    if (found != null) {
      return found;
    }
    Unreadable missing = unknown.find(id);
    if (missing != null) {
      throw missing;
    }
    RegisteredSchema schema =
        (registry.serves(id) ? registry.find(id) : Optional.<RegisteredSchema>empty())
            .orElseThrow(() -> unknown.keep(id, missing(id), 0));
    Serialization prepared = prepare(id, schema);
    return known.keep(
        id,
        prepared,
        prepared instanceof AvroSerialization avro
            ? avro.weight()
            : BYTES_PER_JSON_CHARACTER * schema.text().length());
  }

  private Unreadable missing(SchemaId id) {
    boolean glue = id.kind() == SchemaId.Kind.GLUE_VERSION;
    if (registry.serves(id)) {
      return new Unreadable(
          Reason.UNREADABLE,
          "the registry lacks its schema %s, or one that this refers to".formatted(id),
          (glue
                  ? "Use the Region and account of the producer's Glue registry"
                  : "Check that TAILRACE_SCHEMA_REGISTRY_URL names the producer's registry")
              + ", then run `tailrace replay`");
    }
    return new Unreadable(
        Reason.UNREADABLE,
        "it names the schema %s of a schema registry, as Avro records do, and none is configured"
            .formatted(id),
        "Set %s, then run `tailrace replay`"
            .formatted(
                glue
                    ? "AWS_REGION to the Region of the Glue registry"
                    : "TAILRACE_SCHEMA_REGISTRY_URL"));
  }

  private Serialization prepare(SchemaId id, RegisteredSchema schema) {
    try {
      return switch (schema.type()) {
        case RegisteredSchema.AVRO ->
            new AvroSerialization(schema.text(), schema.references(), schema.fromConfluent());
        case RegisteredSchema.KAFKA_CONNECT -> described(object(schema));
        // Only a converter's schema tells more about the types than the values do.
        case RegisteredSchema.JSON ->
            schema.text().contains("\"connect.")
                ? described(JsonSchemas.translate(object(schema)))
                : json;
        case RegisteredSchema.PROTOBUF ->
            refusal(
                "it is Protobuf, which Tailrace does not read: Kafka Connect's Protobuf converter drops the names that tell a timestamp from a number, and by default writes NULL as 0 or an empty string",
                "Have the producer write Avro or JSON, and send the rows again");
        default ->
            refusal(
                "its schema %s is neither Avro nor JSON".formatted(id),
                "Have the producer write one of those, and send the rows again");
      };
    } catch (InvalidValue e) {
      return refusal(
          String.valueOf(e.getMessage()), "Check the schema %s in the registry".formatted(id));
    }
  }

  private static Fields object(RegisteredSchema schema) {
    return JsonValues.parse(schema.text()) instanceof Fields object ? object : new Fields();
  }

  private Serialization described(Fields definition) {
    ConnectSchema schema = new ConnectSchema(definition);
    return bytes -> {
      ConnectValue value = json.read(bytes);
      return value.definition() != null
          ? value
          : new ConnectValue(schema, value.payload(), definition);
    };
  }

  private static Serialization refusal(String why, String advice) {
    return bytes -> {
      throw new Unreadable(Reason.UNREADABLE, why, advice);
    };
  }
}
