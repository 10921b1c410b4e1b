package io.tailrace.decode.registry;

import java.util.UUID;

/** The name of a schema in a registry: a number in {@code low}, or a UUID in both halves. */
public record SchemaId(Kind kind, long high, long low) {
  /** What the framing says about the id. */
  public enum Kind {
    /** Four bytes. Confluent and Apicurio both write these, so the registry decides the meaning. */
    SHORT,
    /** Eight bytes, which only Apicurio writes. */
    LONG,
    APICURIO_GLOBAL,
    APICURIO_CONTENT,
    CONFLUENT_GUID,
    GLUE_VERSION
  }

  public static SchemaId of(Kind kind, long number) {
    return new SchemaId(kind, 0, number);
  }

  @Override
  public String toString() {
    return kind == Kind.CONFLUENT_GUID || kind == Kind.GLUE_VERSION
        ? new UUID(high, low).toString()
        : Long.toString(low);
  }
}
