package io.tailrace.model;

/** The delivered record that a change came from. The changes of one record share one origin. */
public interface Origin {
  /** Where the record stands, such as {@code orders-3 offset 8841}. It holds no row value. */
  String describe();

  /** Everything that is needed to decode the record again. Called only to set it aside. */
  RawRecord keep();

  /** The Kafka topic that carried the record, or empty. */
  default String topic() {
    return "";
  }
}
