package io.tailrace.aws.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.aws.S3Location;
import io.tailrace.decode.file.DataFile;
import io.tailrace.model.Json;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Word that an object was created, in whichever envelope it came.
 *
 * @param keys the readings of its key, each of which may be the object that is meant
 * @param eTag that of the content which was announced, or empty
 */
public record S3ObjectEvent(
    String bucket, List<String> keys, @Nullable String versionId, String eTag) {
  public static final String SQS = "aws:sqs";

  private static final Set<String> SOURCES = Set.of("aws:s3", SQS, "aws:sns");

  /** The event has none of the known shapes. */
  public static final class UnknownEvent extends RuntimeException {
    UnknownEvent() {
      super(
          "The event is not an S3 notification, sent directly or through SQS, SNS or EventBridge.");
    }
  }

  public static S3ObjectEvent of(S3Location object) {
    return new S3ObjectEvent(object.bucket(), List.of(object.key()), null, "");
  }

  /** Whether this is an S3 notification, in any envelope that the handler takes. */
  public static boolean isEvent(JsonNode json) {
    return SOURCES.contains(source(json.path("Records").path(0)))
        || text(json, "source").equals("aws.s3")
        || text(json, "Event").equals("s3:TestEvent");
  }

  /** The objects that an event announces. Test events and removals announce none. */
  public static List<S3ObjectEvent> allIn(JsonNode event) {
    if (event.path("Records").isArray()) {
      return event.path("Records").valueStream().flatMap(it -> inRecord(it).stream()).toList();
    } else if (text(event, "Type").equals("Notification")) {
      return inText(text(event, "Message"));
    } else if (text(event, "source").equals("aws.s3")) {
      return text(event, "detail-type").equals("Object Created")
          ? List.of(fromEventBridge(event.path("detail")))
          : List.of();
    } else if (text(event, "Event").equals("s3:TestEvent")) {
      return List.of();
    }
    throw new UnknownEvent();
  }

  public static List<S3ObjectEvent> inRecord(JsonNode record) {
    if (record.has("body")) {
      return inText(text(record, "body"));
    } else if (record.has("Sns")) {
      return inText(text(record.path("Sns"), "Message"));
    }
    String name = text(record, "eventName");
    if (!name.isEmpty() && !name.contains("ObjectCreated")) {
      return List.of();
    }
    JsonNode object = record.path("s3").path("object");
    return List.of(
        notice(record.path("s3"), List.of(decode(text(object, "key"))), text(object, "versionId")));
  }

  /** SNS capitalises the name. */
  public static String source(JsonNode record) {
    return text(record, record.has("EventSource") ? "EventSource" : "eventSource");
  }

  private static List<S3ObjectEvent> inText(String json) {
    try {
      return allIn(Json.MAPPER.readTree(json));
    } catch (JacksonException e) {
      throw new UnknownEvent();
    }
  }

  /** AWS does not document whether EventBridge encodes the key, so both readings count. */
  private static S3ObjectEvent fromEventBridge(JsonNode detail) {
    String key = text(detail.path("object"), "key");
    return notice(
        detail,
        Stream.of(key, decode(key)).distinct().toList(),
        text(detail.path("object"), "version-id"));
  }

  private static S3ObjectEvent notice(JsonNode s3, List<String> keys, String versionId) {
    String bucket = text(s3.path("bucket"), "name");
    if (bucket.isEmpty() || keys.get(0).isEmpty()) {
      throw new UnknownEvent();
    }
    JsonNode object = s3.path("object");
    String eTag = text(object, object.has("etag") ? "etag" : "eTag");
    return new S3ObjectEvent(bucket, keys, versionId.isEmpty() ? null : versionId, eTag);
  }

  /** Whether the object that was found can be the one that was announced. */
  boolean announces(DataFile file) {
    return versionId != null
        || eTag.isEmpty()
        || file.version().replace("\"", "").equals(eTag.replace("\"", ""));
  }

  private static String decode(String key) {
    try {
      return URLDecoder.decode(key, UTF_8);
    } catch (IllegalArgumentException e) {
      return key;
    }
  }

  private static String text(JsonNode parent, String name) {
    return parent.path(name).stringValue("");
  }

  /** The notice of one of the objects that were found under the readings of the key. */
  public S3ObjectEvent narrowedTo(DataFile file, List<DataFile> found) {
    boolean meansAnother = !announces(file) && found.stream().anyMatch(this::announces);
    return new S3ObjectEvent(
        bucket,
        List.of(S3Location.parse(file.location()).key()),
        versionId,
        meansAnother ? "" : eTag);
  }

  /** A message as S3 itself would send it. */
  public String toMessage() {
    ObjectNode event = Json.MAPPER.createObjectNode();
    for (String key : keys) {
      ObjectNode s3 =
          event
              .withArrayProperty("Records")
              .addObject()
              .put("eventSource", "aws:s3")
              .put("eventName", "ObjectCreated:Put")
              .putObject("s3");
      s3.putObject("bucket").put("name", bucket);
      ObjectNode object = s3.putObject("object");
      object.put("key", URLEncoder.encode(key, UTF_8)).put("versionId", versionId);
      if (!eTag.isEmpty()) {
        object.put("eTag", eTag);
      }
    }
    return event.toString();
  }

  @Override
  public String toString() {
    return new S3Location(bucket, keys.get(0)).toString();
  }
}
