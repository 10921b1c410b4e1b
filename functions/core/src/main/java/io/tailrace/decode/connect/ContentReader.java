package io.tailrace.decode.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.cache.BoundedCache;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.json.Outline;
import io.tailrace.model.InvalidValue;
import java.util.Arrays;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;

/** Reads what Kafka Connect's JSON converter writes, and remembers the schemas it has met. */
public final class ContentReader implements Serialization {
  private static final int MAX_PREFIXES = 512;
  private static final int MAX_PREFIX_BYTES = 12 << 20;

  /** The memory that a parsed schema takes for each byte of its text. */
  private static final long EXPANSION = 8;

  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final Pattern BROKEN_OBJECT = Pattern.compile("\\s*\\{\\s*\"[^\"]+\"");

  private final BoundedCache<Fields, ConnectSchema> schemas = new BoundedCache<>();
  private final BoundedCache<SchemaPrefix, SchemaPrefix> prefixes =
      new BoundedCache<>(MAX_PREFIX_BYTES);
  private final Outline records = new Outline();
  private final Outline payloads = new Outline();
  private @Nullable SchemaPrefix lastUsed;

  @Override
  public ConnectValue read(byte[] json) {
    SchemaPrefix known = findPrefix(prefix -> prefix.starts(json));
    if (known != null) {
      return known.read(json);
    }
    if (json.length > 0 && json[0] == 0) {
      throw new InvalidValue(
          "it starts with a zero byte, so it is no JSON in UTF-8, and it names no schema of a registry");
    }
    Object whole = JsonValues.parse(json, 0, json.length, records);
    if (!(whole instanceof Fields wrapper) || !isWrapper(wrapper)) {
      return new ConnectValue(ConnectSchema.NONE, whole);
    }
    Fields described = wrapper.object("schema");
    if (described == null) {
      return new ConnectValue(ConnectSchema.NONE, wrapper.value("payload"));
    }
    ConnectSchema schema = schemas.find(described);
    if (schema == null) {
      schema = new ConnectSchema(described);
      schemas.keep(described, schema, EXPANSION * JsonValues.write(described).length());
    }
    if (wrapper.name(0).equals("schema") && wrapper.name(1).equals("payload")) {
      learnPrefix(schema, described, json);
    }
    return new ConnectValue(schema, wrapper.value("payload"), described);
  }

  /** Like {@link #read}, but a key may also be plain text or binary. */
  public ConnectValue readKey(byte[] key) {
    if (key.length == 0 || Arrays.equals(key, NULL)) {
      return ConnectValue.NULL;
    }
    int first = 0;
    while (first < key.length - 1 && Character.isWhitespace(key[first])) {
      first++;
    }
    PlainKey plain = new PlainKey(key);
    if (key[first] == '{' || key[first] == '"') {
      try {
        return read(key);
      } catch (InvalidValue e) {
        // A number's bytes or a GUID can start with a brace too, but not with a field's name.
        String text = plain.text();
        if (text != null && BROKEN_OBJECT.matcher(text).lookingAt()) {
          throw e;
        }
      }
    }
    return new ConnectValue(ConnectSchema.NONE, plain);
  }

  /** The payload of a value that has its schema beside it, or else the value itself. */
  public static @Nullable Object unwrap(@Nullable Object json) {
    return json instanceof Fields wrapper && isWrapper(wrapper) ? wrapper.value("payload") : json;
  }

  private static boolean isWrapper(Fields json) {
    if (!json.has("payload")) {
      return false;
    } else if (json.size() == 1) {
      return json.section("payload").object("source") != null && json.section("payload").has("op");
    }
    return json.section("schema").text("type").equals("struct")
        || (json.size() == 2
            && json.has("schema")
            && (json.value("schema") == null || json.object("schema") != null));
  }

  /** The known prefix that passes a test, if any. */
  public @Nullable SchemaPrefix findPrefix(Predicate<SchemaPrefix> matches) {
    if (lastUsed != null && matches.test(lastUsed)) {
      return lastUsed;
    }
    SchemaPrefix found = prefixes.search(matches);
    if (found != null) {
      lastUsed = found;
    }
    return found;
  }

  private void learnPrefix(ConnectSchema schema, Fields definition, byte[] json) {
    long length;
    try (JsonParser parser = JsonValues.open(json, 0, json.length)) {
      parser.nextToken();
      parser.nextName();
      parser.nextToken();
      parser.skipChildren();
      parser.nextName();
      parser.nextToken();
      length = parser.currentTokenLocation().getByteOffset();
    }
    if (length <= 0) {
      // UTF-16 has no byte offsets.
      return;
    }
    lastUsed = new SchemaPrefix(schema, definition, Arrays.copyOf(json, (int) length), payloads);
    // Prefixes are tried one by one, so their number has a limit too.
    prefixes.keep(
        lastUsed, lastUsed, Math.max(EXPANSION * length, MAX_PREFIX_BYTES / MAX_PREFIXES));
  }
}
