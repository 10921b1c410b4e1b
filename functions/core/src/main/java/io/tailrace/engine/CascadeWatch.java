package io.tailrace.engine;

import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.model.Cascade;
import io.tailrace.model.SourceLinks;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the foreign keys that a batch may have set off in its source. Another function may have
 * read the DDL of a new one, so each commit reads them again, along with its last statements.
 */
final class CascadeWatch {
  private SourceLinks known = SourceLinks.NONE;

  /** Those that the batch sets off, as far as they are known. */
  Set<Cascade> setOffBy(Batch batch) {
    Set<Cascade> found = new LinkedHashSet<>(batch.missedCascades());
    if (!known.cascades().isEmpty()) {
      batch.mayCascade().forEach(change -> found.addAll(known.setOffBy(change)));
    }
    return found;
  }

  /**
   * Returns what takes the links that are read at the commit, and has the batch tried again if they
   * show more than was found. It is null if no links could.
   */
  @Nullable Consumer<SourceLinks> check(Batch batch, Set<Cascade> found) {
    if (batch.mayCascade().isEmpty()) {
      return null;
    }
    return latest -> {
      boolean same = latest.cascades().equals(known.cascades());
      known = latest;
      if (!same && !found.containsAll(setOffBy(batch))) {
        throw new DestinationException(Fault.CONFLICT, "the source kept gaining foreign keys");
      }
    };
  }
}
