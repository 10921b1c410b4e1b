package io.tailrace.rules;

import io.tailrace.model.Change;
import io.tailrace.model.TableChange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change as one table is to take it.
 *
 * @param original the change as it was decoded
 * @param translation null unless the change is older than some of its source's DDL
 */
public record Routed(
    Target target, Change change, Change original, @Nullable Translation translation) {
  /**
   * How a change was brought up to its table's present names.
   *
   * @param sent the change under the names of its own time
   * @param crossed the statements that came after it
   */
  public record Translation(Change sent, List<TableChange> crossed) {}

  public Routed(Target target, Change change, Change original) {
    this(target, change, original, null);
  }

  /** The form that is the same in every delivery, whatever DDL has been seen in between. */
  public Change sent() {
    return translation == null ? change : translation.sent();
  }
}
