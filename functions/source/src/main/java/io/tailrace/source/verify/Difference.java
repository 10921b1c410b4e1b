package io.tailrace.source.verify;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row that is not as it should be. It holds no value but the key, as the rules leave it.
 *
 * @param key empty in a keyless table
 * @param columns the columns whose values differ
 * @param rows how many equal rows of a keyless table are missing or extra, and otherwise 1
 */
public record Difference(
    Kind kind, Map<String, @Nullable String> key, List<String> columns, long rows) {
  /** How the copy's row stands to the source's. */
  public enum Kind {
    MISSING,
    EXTRA,
    DIFFERENT;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
