package io.tailrace.cli.generate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.cli.generate.GeneratedColumn.Role;
import io.tailrace.cli.generate.RowEvent.Kind;
import io.tailrace.model.Json;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.io.SerializedString;

/** Turns the events of one table into the records that Debezium would write to its topic. */
public final class DebeziumTopic {
  private static final String SERVER = "cdc";

  private final FakeTable table;
  private final DebeziumSource source;
  private final long loadedRows;
  private final String topic;
  private final boolean keyed;
  private final SerializedString keySchema;
  private final SerializedString valueSchema;
  private final Headers headers;

  /** Offsets start with the load, so those of the changes depend on {@code loadedRows}. */
  public DebeziumTopic(FakeTable table, DebeziumSource source, long loadedRows) {
    this.table = table;
    this.source = source;
    this.loadedRows = loadedRows;
    topic = String.join(".", SERVER, table.schema(), table.name());
    keyed = !table.key().isEmpty();
    keySchema = new SerializedString(ConnectSchemas.key(table, topic));
    valueSchema = new SerializedString(ConnectSchemas.envelope(table, topic, source));
    headers =
        new RecordHeaders()
            .add("__debezium.context.connectorLogicalName", SERVER.getBytes(UTF_8))
            .add("__debezium.context.taskId", "0".getBytes(UTF_8))
            .add("__debezium.context.connectorName", source.connector.getBytes(UTF_8))
            .add(
                "__debezium.context.runId", "019b76da-a800-7000-8000-000000000001".getBytes(UTF_8));
  }

  /** The event's record, and after the delete of a keyed row its tombstone. */
  public List<ConsumerRecord<byte[], byte[]>> records(RowEvent event, int partition) {
    // Every change leaves room for a tombstone, so that its offset needs no count of deletes.
    long offset = event.kind() == Kind.LOAD ? event.sequence() : loadedRows + 2 * event.sequence();
    List<@Nullable Object> row = table.row(event.id(), event.version());
    byte[] key = keyed ? message(keySchema, json -> writeKey(json, row)) : null;
    byte[] value = message(valueSchema, json -> writeEnvelope(json, event, row));
    ConsumerRecord<byte[], byte[]> change = record(event, partition, offset, key, value);
    return keyed && event.kind() == Kind.DELETE
        ? List.of(change, record(event, partition, offset + 1, key, null))
        : List.of(change);
  }

  private ConsumerRecord<byte[], byte[]> record(
      RowEvent event, int partition, long offset, byte @Nullable [] key, byte @Nullable [] value) {
    return new ConsumerRecord<>(
        topic,
        partition,
        offset,
        event.time().toEpochMilli(),
        TimestampType.CREATE_TIME,
        key == null ? ConsumerRecord.NULL_SIZE : key.length,
        value == null ? ConsumerRecord.NULL_SIZE : value.length,
        key,
        value,
        headers,
        Optional.empty());
  }

  private static byte[] message(SerializedString schema, Consumer<JsonGenerator> payload) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = Json.MAPPER.createGenerator(bytes)) {
      json.writeStartObject().writeName("schema").writeRawValue(schema);
      payload.accept(json.writeObjectPropertyStart("payload"));
      json.writeEndObject().writeEndObject();
    }
    return bytes.toByteArray();
  }

  private void writeKey(JsonGenerator json, List<@Nullable Object> row) {
    for (int i = 0; i < row.size(); i++) {
      if (table.fields().get(i).role() == Role.KEY) {
        writeValue(json, table.fields().get(i), row.get(i));
      }
    }
  }

  private void writeEnvelope(JsonGenerator json, RowEvent event, List<@Nullable Object> row) {
    // Under its default replica identity, PostgreSQL logs nothing of the old row but a deleted key.
    boolean keyAlone = source == DebeziumSource.POSTGRES && keyed;
    json.writeName("before");
    if (keyAlone && event.kind() == Kind.DELETE) {
      writeKey(json.writeStartObject(), row);
      table.fields().stream()
          .filter(field -> field.role() != Role.KEY)
          .forEach(field -> json.writeNullProperty(field.name()));
      json.writeEndObject();
    } else {
      writeRow(json, keyAlone ? null : event.before(table).orElse(null), event);
    }
    writeRow(json.writeName("after"), event.kind() == Kind.DELETE ? null : row, event);
    json.writeObjectPropertyStart("source")
        .writeStringProperty("version", "3.6.1.Final")
        .writeStringProperty("connector", source.connector)
        .writeStringProperty("name", SERVER)
        .writeStringProperty("snapshot", String.valueOf(event.kind() == Kind.LOAD));
    source.writePlace(json, table, event);
    json.writeEndObject()
        .writeNullProperty("transaction")
        .writeStringProperty(
            "op",
            switch (event.kind()) {
              case LOAD -> "r";
              case INSERT -> "c";
              case UPDATE -> "u";
              case DELETE -> "d";
            });
    DebeziumSource.writeTime(json, event.time().toEpochMilli());
  }

  private void writeRow(JsonGenerator json, @Nullable List<@Nullable Object> row, RowEvent event) {
    if (row == null) {
      json.writeNull();
      return;
    }
    boolean toastLeftOut = source == DebeziumSource.POSTGRES && event.kind() == Kind.UPDATE;
    json.writeStartObject();
    for (int i = 0; i < row.size(); i++) {
      GeneratedColumn field = table.fields().get(i);
      writeValue(
          json,
          field,
          toastLeftOut && field.role() == Role.TOASTED
              ? "__debezium_unavailable_value"
              : row.get(i));
    }
    json.writeEndObject();
  }

  private static JsonGenerator writeValue(
      JsonGenerator json, GeneratedColumn field, @Nullable Object value) {
    json.writeName(field.name());
    if (value == null) {
      return json.writeNull();
    }
    return switch (field.type()) {
      case BIGINT, INTEGER -> json.writeNumber(((Number) value).longValue());
      case BOOLEAN -> json.writeBoolean((Boolean) value);
      case MONEY -> json.writeBinary(((BigDecimal) value).unscaledValue().toByteArray());
      case TEXT -> json.writeString((String) value);
      case DATE -> json.writeNumber(((LocalDate) value).toEpochDay());
      case TIMESTAMP -> json.writeNumber(epochMicros((LocalDateTime) value));
    };
  }

  static long epochMicros(LocalDateTime time) {
    return ChronoUnit.MICROS.between(Instant.EPOCH, time.toInstant(ZoneOffset.UTC));
  }
}
