package io.tailrace.benchmark.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.apicurio.registry.utils.converter.avro.AvroData;
import io.tailrace.model.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.json.JsonConverter;

/**
 * Rewrites JSON records as Avro with Confluent's framing, and serves their schemas on loopback:
 * through Confluent's API to Tailrace, and through Apicurio's to the sink's converter.
 */
final class AvroRegistry implements AutoCloseable {
  private static final Pattern REQUEST =
      Pattern.compile("(/schemas/ids|/apis/registry/v2/ids/globalIds)/(\\d+)(/references)?/?");

  private final JsonConverter json = new JsonConverter();
  private final AvroData avro = new AvroData(100);
  private final List<Schema> schemas = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  AvroRegistry() throws IOException {
    json.configure(Map.of(), false);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  Topic inAvro(Topic topic) {
    return (event, partition) ->
        topic.records(event, partition).stream()
            .map(
                record ->
                    Topic.inPlaceOf(
                        record,
                        encode(record.topic(), record.key()),
                        record.value() == null ? null : encode(record.topic(), record.value()),
                        record.headers()))
            .toList();
  }

  private byte[] encode(String topic, byte[] message) {
    SchemaAndValue data = json.toConnectData(topic, message);
    Schema schema = avro.fromConnectSchema(data.schema());
    if (!schemas.contains(schema)) {
      schemas.add(schema);
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.writeBytes(ByteBuffer.allocate(5).putInt(1, schemas.indexOf(schema) + 1).array());
    try {
      new GenericDatumWriter<>(schema)
          .write(
              avro.fromConnectData(data.schema(), data.value()),
              EncoderFactory.get().directBinaryEncoder(bytes, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      Matcher request = REQUEST.matcher(exchange.getRequestURI().getPath());
      if (!request.matches()) {
        exchange.sendResponseHeaders(404, -1);
        return;
      }
      String body = schemas.get(Integer.parseInt(request.group(2)) - 1).toString();
      if (request.group(3) != null) {
        body = "[]";
      } else if (request.group(1).startsWith("/schemas")) {
        body = Json.MAPPER.writeValueAsString(Map.of("schema", body));
      }
      byte[] bytes = body.getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(200, bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
