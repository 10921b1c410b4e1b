package io.tailrace.cli.input;

import io.tailrace.aws.s3.S3ObjectEvent;
import io.tailrace.model.Json;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.BoundedInputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.node.ObjectNode;

/** What an input holds, judged by the start of its first JSON value. */
enum InputKind {
  KAFKA_EVENT,
  S3_EVENT,
  DATA;

  /** Room for the first message of an SQS event. */
  static final int HEAD_BYTES = 1 << 19;

  /** Puts back what it reads, and never waits for more than one record of a live stream. */
  static InputKind of(InputStream markable) throws IOException {
    markable.mark(HEAD_BYTES + 1);
    InputStream head =
        BoundedInputStream.builder()
            .setInputStream(markable)
            .setMaxCount(HEAD_BYTES)
            .setPropagateClose(false)
            .get();
    // An event with a comment on top is then refused as an event, and not stored as a plain row.
    try (JsonParser json =
        Json.MAPPER
            .reader()
            .withFeatures(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_YAML_COMMENTS)
            .createParser(head)) {
      return json.nextToken() == JsonToken.START_OBJECT ? ofObject(json) : DATA;
    } catch (JacksonException e) {
      return DATA;
    } finally {
      markable.reset();
    }
  }

  private static InputKind ofObject(JsonParser json) {
    ObjectNode outline = Json.MAPPER.createObjectNode();
    for (String name = json.nextName(); name != null; name = json.nextName()) {
      JsonToken value = json.nextToken();
      if (name.equals("records") && value == JsonToken.START_OBJECT) {
        String partition = json.nextName();
        boolean isEvent =
            partition == null
                ? outline.isEmpty()
                : partition.matches(".+-\\d+") && json.nextToken() == JsonToken.START_ARRAY;
        return isEvent ? KAFKA_EVENT : DATA;
      } else if (name.equals("Records") && value == JsonToken.START_ARRAY) {
        if (json.nextToken() == JsonToken.START_OBJECT) {
          outline.putArray(name).add(json.<ObjectNode>readValueAsTree());
        }
        break;
      } else if (name.equals("eventSource")
          && json.getString().matches("SelfManagedKafka|aws:kafka")) {
        return KAFKA_EVENT;
      } else if (value == JsonToken.VALUE_STRING) {
        outline.put(name, json.getString());
      }
      json.skipChildren();
    }
    return S3ObjectEvent.isEvent(outline) ? S3_EVENT : DATA;
  }
}
