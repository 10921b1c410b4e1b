package io.tailrace.chain;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tailrace.model.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A schema registry that Apicurio's converter writes to, and that is read through Confluent's API.
 * Only the reading fails, because the converter would stop its connector.
 */
final class FailingRegistry implements AutoCloseable {
  final AtomicInteger refused = new AtomicInteger();
  volatile boolean down;

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final List<String> schemas = new ArrayList<>();

  FailingRegistry() throws IOException {
    server.createContext("/apis/registry/v2/groups/default/artifacts", this::register);
    server.createContext("/schemas/ids/", this::read);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** For Avro in Confluent's framing. */
  Map<String, String> connectorSettings() {
    Map<String, String> settings = new HashMap<>();
    settings.put("schema.name.adjustment.mode", "avro");
    for (String converter : List.of("key.converter", "value.converter")) {
      settings.put(converter, "io.apicurio.registry.utils.converter.AvroConverter");
      String prefix = converter + ".apicurio.registry.";
      settings.put(prefix + "url", url() + "/apis/registry/v2");
      settings.put(prefix + "auto-register", "true");
      settings.put(prefix + "as-confluent", "true");
      settings.put(prefix + "headers.enabled", "false");
      settings.put(prefix + "dereference-schema", "true");
    }
    return settings;
  }

  private void register(HttpExchange exchange) throws IOException {
    String schema = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    if (!schemas.contains(schema)) {
      schemas.add(schema);
    }
    int id = schemas.indexOf(schema) + 1;
    answer(exchange, 200, Map.of("id", "s" + id, "version", "1", "globalId", id, "contentId", id));
  }

  private void read(HttpExchange exchange) throws IOException {
    if (down) {
      refused.incrementAndGet();
      answer(exchange, 503, Map.of("error_code", 50301));
    } else {
      int id = Integer.parseInt(exchange.getRequestURI().getPath().replace("/schemas/ids/", ""));
      answer(exchange, 200, Map.of("schema", schemas.get(id - 1)));
    }
  }

  private static void answer(HttpExchange exchange, int status, Object body) throws IOException {
    try (exchange) {
      byte[] json = Json.MAPPER.writeValueAsBytes(body);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(status, json.length);
      exchange.getResponseBody().write(json);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
