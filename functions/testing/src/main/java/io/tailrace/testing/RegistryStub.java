package io.tailrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** A schema registry on loopback, which answers as Confluent's, Apicurio's and Glue's do. */
public final class RegistryStub implements AutoCloseable {
  /** Added to a schema's id to give Apicurio's content id, so that a mix-up shows. */
  private static final int CONTENT_ID_OFFSET = 100_000;

  private static final Pattern BY_ID =
      Pattern.compile(".*/(schemas/ids|ids/globalIds|ids/contentIds)/(\\d{1,9})");

  private record Entry(String type, String text) {}

  private final HttpServer server;
  private final List<Entry> schemas = new CopyOnWriteArrayList<>();
  private final Map<String, String> documents = new ConcurrentHashMap<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private volatile int failure;
  private volatile @Nullable String login;

  public RegistryStub() {
    this(null);
  }

  /** Serves HTTPS if it is given a context. */
  public RegistryStub(@Nullable SSLContext tls) {
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try {
      server = tls == null ? HttpServer.create(address, 0) : HttpsServer.create(address, 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (server instanceof HttpsServer https) {
      https.setHttpsConfigurator(new HttpsConfigurator(tls));
    }
    server.createContext("/", this::handle);
    server.start();
  }

  /** Confluent's URL and Glue's endpoint. For Apicurio, add {@code /apis/registry/v2} or v3. */
  public String url() {
    return (server instanceof HttpsServer ? "https" : "http")
        + "://127.0.0.1:"
        + server.getAddress().getPort();
  }

  /** Returns the id of an Avro schema, which is also its global id in Apicurio. */
  public int register(String schema) {
    return register("AVRO", schema);
  }

  public synchronized int register(String type, String schema) {
    Entry entry = new Entry(type, schema);
    if (!schemas.contains(entry)) {
      schemas.add(entry);
    }
    return schemas.indexOf(entry) + 1;
  }

  /** The version id by which Glue knows a schema. */
  public static UUID glueVersion(int id) {
    return new UUID(0x0123456789ab4cdeL, Long.MIN_VALUE + id);
  }

  /** Answers a path, as it is spelled in the request, with this body. */
  public void serve(String path, String body) {
    documents.put(path, body);
  }

  /** Answers every request with this status, until {@link #recover}. */
  public void failWith(int status) {
    failure = status;
  }

  public void recover() {
    failure = 0;
  }

  /** Refuses requests whose Authorization header is anything else. */
  public void requireAuthorization(String header) {
    login = header;
  }

  /** The paths that were asked for, in order. */
  public List<String> requests() {
    return List.copyOf(requests);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getRawPath();
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      String action = exchange.getRequestHeaders().getFirst("X-Amz-Target");
      requests.add(path);
      if (failure != 0) {
        answer(exchange, failure, "{}");
      } else if (login != null
          && !login.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
        answer(exchange, 401, "{}");
      } else if (action != null && action.startsWith("AWSGlue.")) {
        glue(exchange, action, JsonMapper.shared().readTree(body));
      } else if (exchange.getRequestMethod().equals("POST") && path.endsWith("/artifacts")) {
        int id = register(body);
        answer(
            exchange,
            200,
            object()
                .put("id", "schema" + id)
                .put("version", "1")
                .put("type", "AVRO")
                .put("globalId", id)
                .put("contentId", id + CONTENT_ID_OFFSET)
                .toString());
      } else {
        String found = documents.containsKey(path) ? documents.get(path) : byId(path);
        answer(
            exchange, found == null ? 404 : 200, found == null ? "{\"error_code\":40403}" : found);
      }
    }
  }

  private @Nullable String byId(String path) {
    Matcher route = BY_ID.matcher(path);
    Entry entry =
        route.matches()
            ? entry(
                Long.parseLong(route.group(2))
                    - (path.contains("contentIds") ? CONTENT_ID_OFFSET : 0))
            : null;
    if (entry == null) {
      return null;
    } else if (!path.contains("/schemas/ids/")) {
      return entry.text();
    }
    ObjectNode answer = object().put("schema", entry.text());
    return (entry.type().equals("AVRO") ? answer : answer.put("schemaType", entry.type()))
        .toString();
  }

  private void glue(HttpExchange exchange, String action, JsonNode request) throws IOException {
    if (action.endsWith(".GetSchemaByDefinition")) {
      UUID version = glueVersion(register(request.path("SchemaDefinition").asString()));
      answer(
          exchange,
          200,
          object()
              .put("SchemaVersionId", version.toString())
              .put("Status", "AVAILABLE")
              .toString());
      return;
    }
    Entry entry =
        action.endsWith(".GetSchemaVersion")
            ? entry(
                UUID.fromString(request.path("SchemaVersionId").asString())
                        .getLeastSignificantBits()
                    - Long.MIN_VALUE)
            : null;
    if (entry == null) {
      answer(exchange, 400, "{\"__type\":\"EntityNotFoundException\"}");
    } else {
      answer(
          exchange,
          200,
          object()
              .put("SchemaDefinition", entry.text())
              .put("DataFormat", entry.type())
              .toString());
    }
  }

  private @Nullable Entry entry(long id) {
    return id >= 1 && id <= schemas.size() ? schemas.get((int) id - 1) : null;
  }

  private static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  private static void answer(HttpExchange exchange, int status, String body) throws IOException {
    byte[] bytes = body.getBytes(UTF_8);
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    // On a connection that is kept, each answer would wait for a delayed acknowledgement.
    exchange.getResponseHeaders().set("Connection", "close");
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
  }
}
