package io.tailrace.decode.registry;

import java.util.List;

/**
 * A schema as a registry holds it.
 *
 * @param type the registry's word for its language, such as AVRO, JSON or PROTOBUF
 * @param references the schemas that it uses, each after those that it uses itself
 * @param fromConfluent whether the registry shows that Confluent's serializer wrote its records
 */
public record RegisteredSchema(
    String type, String text, List<String> references, boolean fromConfluent) {
  public static final String AVRO = "AVRO";
  public static final String JSON = "JSON";
  public static final String KAFKA_CONNECT = "KCONNECT";
  public static final String PROTOBUF = "PROTOBUF";

  public RegisteredSchema(String type, String text, List<String> references) {
    this(type, text, references, false);
  }
}
