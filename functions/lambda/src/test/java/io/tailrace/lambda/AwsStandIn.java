package io.tailrace.lambda;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tailrace.model.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.codec.digest.DigestUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** As much of S3, SQS and DMS as the handler calls, with faults that a test can switch on. */
final class AwsStandIn implements AutoCloseable {
  /**
   * By key, or by key and {@code ?versionId=}, in the bucket {@code lake}. A character is a byte.
   */
  final Map<String, String> objects = new ConcurrentHashMap<>();

  final List<String> queued = new CopyOnWriteArrayList<>();

  /** The seconds for which each receipt was last hidden. */
  final Map<String, Integer> waits = new ConcurrentHashMap<>();

  volatile String endpoints = "[]";
  volatile int sendsToRefuse;
  volatile Runnable afterEachRead = () -> {};

  private final HttpServer server;

  AwsStandIn() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String target = exchange.getRequestHeaders().getFirst("X-Amz-Target");
            if (target == null) {
              serveObject(exchange);
            } else {
              JsonNode request = Json.MAPPER.readTree(exchange.getRequestBody().readAllBytes());
              send(exchange, 200, answer(target.split("\\.", -1)[1], request).getBytes(UTF_8));
            }
          }
        });
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void serveObject(HttpExchange exchange) throws IOException {
    String key = exchange.getRequestURI().getPath().replaceFirst("/lake/", "");
    String query = exchange.getRequestURI().getQuery();
    String content = objects.get(query == null ? key : key + "?" + query);
    if (content == null) {
      exchange.sendResponseHeaders(key.startsWith("denied/") ? 403 : 404, -1);
      return;
    }
    byte[] bytes = content.getBytes(ISO_8859_1);
    String tag = "\"" + DigestUtils.sha256Hex(bytes) + "\"";
    exchange.getResponseHeaders().add("ETag", tag);
    exchange.getResponseHeaders().add("Last-Modified", "Sun, 01 Mar 2026 08:00:00 GMT");
    String range = exchange.getRequestHeaders().getFirst("Range");
    if (exchange.getRequestMethod().equals("HEAD")) {
      exchange.getResponseHeaders().add("Content-Length", String.valueOf(bytes.length));
      exchange.sendResponseHeaders(200, -1);
    } else if (!tag.equals(exchange.getRequestHeaders().getFirst("If-Match"))) {
      exchange.sendResponseHeaders(412, -1);
    } else if (range == null) {
      afterEachRead.run();
      send(exchange, 200, bytes);
    } else {
      String[] ends = range.split("[=-]", -1);
      afterEachRead.run();
      send(
          exchange,
          206,
          Arrays.copyOfRange(bytes, Integer.parseInt(ends[1]), Integer.parseInt(ends[2]) + 1));
    }
  }

  private String answer(String action, JsonNode request) {
    return switch (action) {
      case "DescribeEndpoints" -> "{\"Endpoints\":" + endpoints + "}";
      case "GetQueueUrl" -> "{\"QueueUrl\":\"" + url() + "/1/files\"}";
      case "ChangeMessageVisibility" -> {
        waits.put(
            request.get("ReceiptHandle").asString(), request.get("VisibilityTimeout").asInt());
        yield "{}";
      }
      case "SendMessageBatch" -> sendMessages(request);
      default -> throw new IllegalArgumentException(action);
    };
  }

  private synchronized String sendMessages(JsonNode request) {
    ObjectNode response = Json.MAPPER.createObjectNode();
    for (JsonNode entry : request.path("Entries")) {
      String body = entry.path("MessageBody").stringValue();
      boolean refused = sendsToRefuse > 0;
      ObjectNode result = response.withArrayProperty(refused ? "Failed" : "Successful").addObject();
      result.set("Id", entry.path("Id"));
      if (refused) {
        sendsToRefuse = sendsToRefuse - 1;
        result.put("Code", "InternalError");
      } else {
        queued.add(body);
        result.put("MD5OfMessageBody", DigestUtils.md5Hex(body));
      }
    }
    return response.toString();
  }

  private static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
