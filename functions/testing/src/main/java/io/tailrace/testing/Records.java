package io.tailrace.testing;

import java.util.Map;

/** Short ways to write a record by hand. */
public final class Records {
  private Records() {}

  /** JSON written with single quotes. */
  public static String json(String text) {
    return text.replace('\'', '"');
  }

  public static KafkaRecord record(long offset, String key, String value) {
    return record(offset, key, value, Map.of());
  }

  public static KafkaRecord record(
      long offset, String key, String value, Map<String, String> headers) {
    return new KafkaRecord(
        "cdc.shop.items",
        0,
        offset,
        key == null ? null : json(key),
        value == null ? null : json(value),
        headers);
  }
}
