package io.tailrace.decode.connect;

/** Names for the Avro types that Kafka Connect lacks. Set-aside records store them. */
public final class AvroNames {
  /** Goes before the name of a logical type. */
  public static final String PREFIX = "avro.";

  /** A struct with one field for each branch, of which a value has only its own. */
  public static final String UNION = PREFIX + "union";

  private AvroNames() {}
}
