package io.tailrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The inputs of the format 1 fixtures. Files are served as S3 objects, because their locations and
 * times are stored and must be the same on every machine. The program that writes the fixtures runs
 * this class beside the first release, so it uses none of Tailrace's own.
 */
final class ReleasedInputs implements AutoCloseable {
  static final String MASK_KEY = "the key of the format 1 fixtures";
  static final String SOURCE_DATABASE = "tailrace_format_1";
  static final String HALF_READ = "plain/half.csv";
  static final int HALF_READ_ROWS = 130;

  private static final JsonMapper JSON = new JsonMapper();
  private static final Map<String, String> STORED_AT =
      Map.of(
          "old", "2024-03-01T08:04:00Z",
          "late", "2024-03-01T08:04:00Z",
          "reload", "2024-03-02T08:04:00Z",
          "new", "2024-03-03T08:04:00Z");

  private record StoredObject(byte[] content, String stage) {}

  private final Path folder;
  private final Map<String, StoredObject> objects = new ConcurrentHashMap<>();
  private final HttpServer server;

  ReleasedInputs(Path folder) throws IOException {
    this.folder = folder;
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/lake/", this::serve);
    server.start();
    put(
        HALF_READ,
        IntStream.rangeClosed(1, HALF_READ_ROWS)
            .mapToObj(String::valueOf)
            .collect(joining("\n", "id\n", "\n")),
        "old");
  }

  /** The settings of a run, with the rules of these files in this order. */
  Map<String, String> settings(String url, Path vault, String... ruleFiles) throws IOException {
    StringBuilder rules = new StringBuilder("tables:\n");
    for (String name : ruleFiles) {
      rules.append(Files.readString(folder.resolve("rules/" + name + ".yaml")));
    }
    return Map.of(
        "TAILRACE_DESTINATION_URL",
        url,
        "TAILRACE_RULES",
        rules.toString(),
        "TAILRACE_MASK_KEY",
        MASK_KEY,
        "TAILRACE_VAULT",
        vault.toString(),
        "AWS_REGION",
        "us-east-1",
        "AWS_ENDPOINT_URL",
        "http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** A stage's records as a Lambda event. A key or value that is a string is already encoded. */
  String kafkaEvent(String stage) throws IOException {
    ObjectNode event = JSON.createObjectNode().put("eventSource", "SelfManagedKafka");
    ObjectNode partitions = event.putObject("records");
    for (String line : Files.readAllLines(folder.resolve("topics/" + stage + ".jsonl"))) {
      ObjectNode record = ((ObjectNode) JSON.readTree(line)).put("partition", 0);
      for (String part : List.of("key", "value")) {
        if (record.get(part).isObject()) {
          byte[] json = JSON.writeValueAsBytes(record.get(part));
          record.put(part, Base64.getEncoder().encodeToString(json));
        }
      }
      JsonNode headers = record.path("headers");
      ArrayNode encoded = record.putArray("headers");
      for (Map.Entry<String, JsonNode> header : headers.properties()) {
        ArrayNode bytes = encoded.addObject().putArray(header.getKey());
        header.getValue().stringValue().chars().forEach(bytes::add);
      }
      partitions.withArrayProperty(record.get("topic").stringValue() + "-0").add(record);
    }
    return event.toString();
  }

  /** Puts a stage's files in the bucket, and returns their locations with the loads first. */
  List<String> upload(String stage) throws IOException {
    Path start = folder.resolve("bucket/" + stage);
    List<String> locations = new ArrayList<>();
    try (Stream<Path> paths = Files.walk(start)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        locations.add(put(start.relativize(file).toString(), Files.readString(file), stage));
      }
    }
    if (stage.equals("old")) {
      // Too large to be kept whole, and too long for the small heap that wrote the fixtures.
      locations.add(put("shop/large/LOAD00000001.csv", "1," + "x".repeat(1 << 20) + "\n", stage));
      locations.add(put("plain/padded.jsonl", "{\"id\":1" + " ".repeat(5 << 20) + "}\n", stage));
    }
    locations.sort((a, b) -> a.replace("LOAD", "0").compareTo(b.replace("LOAD", "0")));
    return locations;
  }

  private String put(String key, String content, String stage) {
    objects.put("/lake/" + key, new StoredObject(content.getBytes(UTF_8), stage));
    return "s3://lake/" + key;
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      exchange.getResponseHeaders().add("Connection", "close");
      StoredObject object = objects.get(exchange.getRequestURI().getPath());
      if (object == null) {
        exchange.sendResponseHeaders(404, -1);
        return;
      }
      byte[] bytes = object.content();
      OffsetDateTime stored = OffsetDateTime.parse(STORED_AT.get(object.stage()));
      exchange.getResponseHeaders().add("ETag", "\"v" + Arrays.hashCode(bytes) + "\"");
      exchange
          .getResponseHeaders()
          .add("Last-Modified", DateTimeFormatter.RFC_1123_DATE_TIME.format(stored));
      if (exchange.getRequestMethod().equals("HEAD")) {
        exchange.getResponseHeaders().add("Content-Length", String.valueOf(bytes.length));
        exchange.sendResponseHeaders(200, -1);
        return;
      }
      String range = exchange.getRequestHeaders().getFirst("Range");
      if (range != null) {
        String[] ends = range.split("[=-]", -1);
        bytes = Arrays.copyOfRange(bytes, Integer.parseInt(ends[1]), Integer.parseInt(ends[2]) + 1);
      }
      exchange.sendResponseHeaders(range == null ? 200 : 206, bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
