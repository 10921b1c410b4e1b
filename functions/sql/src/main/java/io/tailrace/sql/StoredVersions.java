package io.tailrace.sql;

import io.tailrace.engine.DestinationException;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.model.OwnColumn;
import io.tailrace.storage.RowVersion;
import org.jspecify.annotations.Nullable;

/** Reads {@code _tailrace_position}, which anyone with a login may have overwritten. */
final class StoredVersions {
  private StoredVersions() {}

  /**
   * Without the row's position, nothing proves that a change is newer, so the change is refused.
   */
  static RowVersion decode(@Nullable Object stored) {
    try {
      return RowVersion.decode(stored);
    } catch (RuntimeException damaged) {
      throw new DestinationException(
          Fault.REFUSED,
          "the stored row's %s is damaged, and must be set to NULL"
              .formatted(OwnColumn.POSITION.columnName()));
    }
  }
}
