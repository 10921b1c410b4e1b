package io.tailrace.schema;

import io.tailrace.model.ValueText;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A row's key, equal to another when the source would say so, whatever its columns' widths. */
public final class Key {
  private final @Nullable Object[] values;
  private final String text;

  /** Takes over the key's values, none of them null. */
  public Key(@Nullable Object[] values) {
    this.values = values;
    if (values.length == 1) {
      text = ValueText.canonical(Objects.requireNonNull(values[0]));
    } else {
      StringBuilder joined = new StringBuilder();
      for (Object value : values) {
        String part = ValueText.canonical(Objects.requireNonNull(value));
        joined.append(part.length()).append(':').append(part);
      }
      text = joined.toString();
    }
  }

  public @Nullable Object[] values() {
    return values;
  }

  /** What the key's markers are kept under. It holds row values, so it is never logged. */
  public String text() {
    return text;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key key && text.equals(key.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }
}
