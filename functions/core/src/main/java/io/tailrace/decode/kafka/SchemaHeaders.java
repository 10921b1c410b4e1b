package io.tailrace.decode.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.decode.registry.Framing;
import io.tailrace.decode.registry.Framing.Encoding;
import io.tailrace.decode.registry.SchemaId;
import io.tailrace.decode.registry.SchemaId.Kind;
import io.tailrace.json.JsonValues;
import io.tailrace.model.InvalidValue;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The headers that can name the schema of a record's key, or of its value. Each is the last of its
 * name, or null.
 *
 * @param lambda the schema's id from a trigger that has read the registry itself, as text
 */
record SchemaHeaders(
    byte @Nullable [] confluent,
    byte @Nullable [] globalId,
    byte @Nullable [] contentId,
    byte @Nullable [] encoding,
    byte @Nullable [] lambda) {
  static final SchemaHeaders NONE = new SchemaHeaders(null, null, null, null, null);

  /** The part is "key" or "value". */
  static SchemaHeaders of(List<Message.Header> headers, String part) {
    if (headers.stream().noneMatch(header -> header.name().contains(part))) {
      return NONE;
    }
    return new SchemaHeaders(
        last(headers, "__" + part + "_schema_id"),
        last(headers, "apicurio." + part + ".globalId"),
        last(headers, "apicurio." + part + ".contentId"),
        last(headers, "apicurio." + part + ".encoding"),
        last(headers, lambdaHeader(part)));
  }

  /** The header that carries Lambda's schema metadata, so that a set-aside record keeps it. */
  static String lambdaHeader(String part) {
    return "tailrace." + part + ".schemaId";
  }

  private static byte @Nullable [] last(List<Message.Header> headers, String name) {
    byte[] found = null;
    for (Message.Header header : headers) {
      found = header.name().equals(name) ? header.value() : found;
    }
    return found == null || found.length == 0 ? null : found;
  }

  boolean nameSchema() {
    return confluent != null || globalId != null || contentId != null || lambda != null;
  }

  /** The framing that these headers give to a key or value, or null. */
  @Nullable Framing framing(byte[] content) {
    if (lambda != null) {
      // A trigger that converts records to JSON names their schema too.
      return isJson(content)
          ? null
          : new Framing(lambdaId(new String(lambda, UTF_8)), 0, Encoding.PLAIN);
    } else if (confluent != null) {
      Framing prefix = Framing.ofPrefix(confluent);
      if (prefix == null) {
        throw badHeader();
      }
      return new Framing(prefix.id(), 0, Encoding.PLAIN);
    }
    byte[] id = globalId != null ? globalId : contentId;
    if (id == null) {
      return null;
    } else if (id.length != Long.BYTES) {
      throw badHeader();
    }
    return new Framing(
        SchemaId.of(
            globalId != null ? Kind.APICURIO_GLOBAL : Kind.APICURIO_CONTENT,
            ByteBuffer.wrap(id).getLong()),
        0,
        encoding != null && new String(encoding, UTF_8).equals("JSON")
            ? Encoding.AVRO_JSON
            : Encoding.PLAIN);
  }

  private static boolean isJson(byte[] content) {
    try {
      return content.length > 0
          && (content[0] == '{' || content[0] == '"')
          && JsonValues.parse(content) != null;
    } catch (InvalidValue e) {
      return false;
    }
  }

  private static SchemaId lambdaId(String text) {
    try {
      if (!text.contains("-")) {
        return SchemaId.of(Kind.SHORT, Integer.parseInt(text));
      }
      UUID version = UUID.fromString(text);
      return new SchemaId(
          Kind.GLUE_VERSION, version.getMostSignificantBits(), version.getLeastSignificantBits());
    } catch (IllegalArgumentException e) {
      throw badHeader();
    }
  }

  private static InvalidValue badHeader() {
    return new InvalidValue("the header that should name its schema holds no id");
  }
}
