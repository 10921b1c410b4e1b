package io.tailrace.aws.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.aws.registry.RegistryClient.Document;
import io.tailrace.cache.BoundedCache;
import io.tailrace.config.InvalidSetting;
import io.tailrace.decode.registry.RegisteredSchema;
import io.tailrace.decode.registry.SchemaId;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.InvalidValue;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A registry with Confluent's or Apicurio's API. The URL's path and the id's kind say which. */
final class RestRegistry {
  private static final Pattern APICURIO =
      Pattern.compile("(.*)/apis/(?:registry/v(\\d)|ccompat/v\\d+)");
  private static final Pattern PROTOBUF =
      Pattern.compile("\\bsyntax\\s*=|\\bmessage\\s+\\w+\\s*\\{");
  private static final int MOST_REFERENCES = 500;

  /** A schema, and the URLs of those that it refers to. */
  private record Entry(String type, String text, List<String> references) {}

  /** Fetches the entry at a URL of one API. */
  private interface Api {
    Optional<Entry> fetch(String address) throws IOException;
  }

  private final RegistryClient client;
  private final String confluent;
  private final String apicurio;
  private final boolean prefersApicurio;
  private final boolean version3;
  private final BoundedCache<String, Entry> referenced = new BoundedCache<>();

  RestRegistry(RegistryClient client) {
    this.client = client;
    String location = client.location();
    Matcher path = APICURIO.matcher(location);
    String root = path.matches() ? path.group(1) : location;
    prefersApicurio = path.matches() && path.group(2) != null;
    version3 = prefersApicurio && !path.group(2).equals("2");
    // Apicurio 3 still serves the API of version 2.
    apicurio = prefersApicurio ? location : root + "/apis/registry/v2";
    confluent = prefersApicurio ? root + "/apis/ccompat/v7" : location;
  }

  String location() {
    return client.location();
  }

  Optional<RegisteredSchema> find(SchemaId id) throws IOException {
    return switch (id.kind()) {
      case SHORT ->
          prefersApicurio
              ? fromApicurio(id, usesContentIds(version3))
              : resolve(confluent + "/schemas/ids/" + id, this::confluentEntry);
      case LONG -> fromApicurio(id, usesContentIds(false));
      case APICURIO_GLOBAL -> fromApicurio(id, false);
      case APICURIO_CONTENT -> fromApicurio(id, true);
      case CONFLUENT_GUID -> resolve(confluent + "/schemas/guids/" + id, this::confluentEntry);
      case GLUE_VERSION -> Optional.empty();
    };
  }

  /** A prefix does not say which of Apicurio's two ids it holds, and both count from 1. */
  private boolean usesContentIds(boolean byDefault) {
    return switch (client.query()) {
      case "" -> byDefault;
      case "use-id=contentId" -> true;
      case "use-id=globalId" -> false;
      default ->
          throw new InvalidSetting(
              SchemaRegistries.URL + " takes only ?use-id=contentId or ?use-id=globalId.");
    };
  }

  private Optional<RegisteredSchema> fromApicurio(SchemaId id, boolean isContentId)
      throws IOException {
    return resolve(
        apicurio + (isContentId ? "/ids/contentIds/" : "/ids/globalIds/") + id,
        this::apicurioEntry);
  }

  private Optional<RegisteredSchema> resolve(String address, Api api) throws IOException {
    Entry entry = api.fetch(address).orElse(null);
    Set<String> texts = new LinkedHashSet<>();
    if (entry == null
        || (entry.type().equals(RegisteredSchema.AVRO)
            && !collect(entry, api, new HashSet<>(), texts))) {
      return Optional.empty();
    }
    // Either serializer may be behind Apicurio's imitation of Confluent's API.
    boolean fromConfluent = !address.contains("/apis/");
    return Optional.of(
        new RegisteredSchema(entry.type(), entry.text(), List.copyOf(texts), fromConfluent));
  }

  /** Adds the texts of an entry's references, deepest first, and says whether all were found. */
  private boolean collect(Entry entry, Api api, Set<String> visited, Set<String> texts)
      throws IOException {
    for (String address : entry.references()) {
      if (!visited.add(address)) {
        continue;
      }
      Entry used = visited.size() > MOST_REFERENCES ? null : reference(address, api);
      if (used == null || !collect(used, api, visited, texts)) {
        return false;
      }
      texts.add(used.text());
    }
    return true;
  }

  private @Nullable Entry reference(String address, Api api) throws IOException {
    Entry known = referenced.find(address);
    return known != null
        ? known
        : api.fetch(address)
            .map(entry -> referenced.keep(address, entry, entry.text().length()))
            .orElse(null);
  }

  private Optional<Entry> confluentEntry(String address) throws IOException {
    Document document = client.get(address).orElse(null);
    if (document == null) {
      return Optional.empty();
    }
    if (!(json(document) instanceof Fields answer) || answer.text("schema").isEmpty()) {
      throw noSchema();
    }
    List<String> references =
        objects(answer.value("references"))
            .map(
                it ->
                    "%s/subjects/%s/versions/%s"
                        .formatted(
                            confluent, segment(it.value("subject")), segment(it.value("version"))))
            .toList();
    String type = answer.text("schemaType");
    return Optional.of(
        new Entry(
            type.isEmpty() ? RegisteredSchema.AVRO : type, answer.text("schema"), references));
  }

  private Optional<Entry> apicurioEntry(String address) throws IOException {
    boolean isVersion = !address.startsWith(apicurio + "/ids/");
    Document document =
        client.get(version3 && isVersion ? address + "/content" : address).orElse(null);
    if (document == null) {
      return Optional.empty();
    }
    String type = document.artifactType().isEmpty() ? typeOf(document) : document.artifactType();
    Object listed =
        type.equals(RegisteredSchema.AVRO)
            ? client.get(address + "/references").map(RestRegistry::json).orElse(null)
            : null;
    List<String> references =
        objects(listed)
            .filter(it -> it.has("artifactId"))
            .map(
                it ->
                    "%s/groups/%s/artifacts/%s/versions/%s"
                        .formatted(
                            apicurio,
                            it.text("groupId").isEmpty() ? "default" : segment(it.text("groupId")),
                            segment(it.value("artifactId")),
                            segment(it.value("version"))))
            .toList();
    return Optional.of(new Entry(type, document.text(), references));
  }

  /** Apicurio mostly sends the bare schema, whose language must then be told from its text. */
  private static String typeOf(Document document) throws IOException {
    Object json = json(document);
    if (json instanceof Fields schema) {
      String type = schema.text("type");
      if (type.equals("struct")) {
        return RegisteredSchema.KAFKA_CONNECT;
      }
      return schema.has("$schema")
              || schema.has("properties")
              || type.isEmpty()
              || type.equals("object")
          ? RegisteredSchema.JSON
          : RegisteredSchema.AVRO;
    } else if (json != null) {
      return RegisteredSchema.AVRO;
    } else if (PROTOBUF.matcher(document.text()).find()) {
      return RegisteredSchema.PROTOBUF;
    }
    throw noSchema();
  }

  /** As when a proxy answers with its own page. */
  private static IOException noSchema() {
    return new IOException("its answer holds no schema");
  }

  private static @Nullable Object json(Document document) {
    try {
      return JsonValues.parse(document.text());
    } catch (InvalidValue e) {
      return null;
    }
  }

  private static Stream<Fields> objects(@Nullable Object array) {
    return JsonValues.items(array).stream()
        .filter(Fields.class::isInstance)
        .map(Fields.class::cast);
  }

  private static String segment(@Nullable Object name) {
    return URLEncoder.encode(String.valueOf(name), UTF_8).replace("+", "%20");
  }
}
