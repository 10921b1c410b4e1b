package io.tailrace.decode.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.decode.read.Memo;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.json.Outline;
import io.tailrace.model.InvalidValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;

/** Reads what Kafka Connect's JSON converter writes, and remembers the schemas it has met. */
public final class ContentReader {
  private static final int MAX_PREFIXES = 512;
  private static final int MAX_PREFIX_BYTES = 8 << 20;
  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final Pattern BROKEN_OBJECT = Pattern.compile("\\s*\\{\\s*\"[^\"]+\"");

  private final Memo<Fields, ConnectSchema> schemas = new Memo<>();
  private final List<SchemaPrefix> prefixes = new ArrayList<>();
  private final IdentityHashMap<SchemaPrefix, Fields> definitions = new IdentityHashMap<>();
  private final Outline records = new Outline();
  private final Outline payloads = new Outline();
  private long prefixBytes;
  private int lastUsed;

  public ConnectValue read(byte[] json) {
    SchemaPrefix known = findPrefix(prefix -> prefix.starts(json));
    if (known != null) {
      return defined(known.read(json), known);
    }
    if (json.length > 0 && json[0] == 0) {
      throw new InvalidValue(
          "it starts with a zero byte, as the Avro and Protobuf of a schema registry do, and only"
              + " JsonConverter's output can be read");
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
      schemas.keep(described, schema, JsonValues.write(described).length());
    }
    if (wrapper.name(0).equals("schema") && wrapper.name(1).equals("payload")) {
      learnPrefix(schema, described, json);
    }
    return new ConnectValue(schema, wrapper.value("payload"), described);
  }

  /** The content, given what follows a prefix's encoded part. Null if the rest does not match. */
  public @Nullable ConnectValue readRest(SchemaPrefix prefix, byte[] rest) {
    ConnectValue content = prefix.readRest(rest);
    return content == null ? null : defined(content, prefix);
  }

  private ConnectValue defined(ConnectValue content, SchemaPrefix prefix) {
    return new ConnectValue(content.schema(), content.payload(), definitions.get(prefix));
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
    int count = prefixes.size();
    for (int step = 0; step < count; step++) {
      int index = (lastUsed + step) % count;
      if (matches.test(prefixes.get(index))) {
        lastUsed = index;
        return prefixes.get(index);
      }
    }
    return null;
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
    prefixBytes += length;
    if (prefixes.size() == MAX_PREFIXES || prefixBytes > MAX_PREFIX_BYTES) {
      prefixes.clear();
      definitions.clear();
      prefixBytes = length;
    }
    lastUsed = prefixes.size();
    prefixes.add(new SchemaPrefix(schema, Arrays.copyOf(json, (int) length), payloads));
    definitions.put(prefixes.get(lastUsed), definition);
  }
}
