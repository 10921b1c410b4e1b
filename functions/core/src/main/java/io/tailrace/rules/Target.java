package io.tailrace.rules;

import io.tailrace.model.Column;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.ColumnRules.Fallback;
import io.tailrace.rules.TableRule.Mode;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One source's way into one destination table. A router makes each once, so identity compares. */
public final class Target {
  private final SourceTable source;
  private final @Nullable String destination;
  private final Mode mode;
  private final boolean filtered;
  private final Map<String, Fallback> fallbacks;
  private final Function<Column, Optional<Column>> publisher;

  Target(
      SourceTable source,
      @Nullable String destination,
      Mode mode,
      Map<String, Fallback> fallbacks,
      boolean filtered,
      Function<Column, Optional<Column>> publisher) {
    this.publisher = publisher;
    this.filtered = filtered;
    this.source = source;
    this.destination = destination == null ? null : TableRule.expand(destination, source);
    this.mode = mode;
    this.fallbacks = fallbacks;
  }

  public SourceTable source() {
    return source;
  }

  /** The table that a rule names, or null for a table of the source's own. */
  public @Nullable String destination() {
    return destination;
  }

  /** Whether a condition decides which of the source's rows it takes. */
  public boolean isFiltered() {
    return filtered;
  }

  public Mode mode() {
    return mode;
  }

  /**
   * What the rule makes of a source's column and its fill, or nothing if it leaves the column out.
   */
  public Optional<Column> publish(Column column) {
    return publisher.apply(column);
  }

  /** What the rule stores in place of a value that this column cannot hold, if anything. */
  public @Nullable Fallback fallback(String column) {
    return fallbacks.getOrDefault(column, fallbacks.get("*"));
  }
}
