package io.tailrace.model;

import java.util.List;
import java.util.Optional;

/**
 * What earlier records have shown about the source's tables, also to another process. The answers
 * are in the source's own terms, whatever the rules do to its columns. Asking may commit the
 * changes emitted so far, so a decoder asks only when a record leaves it no choice.
 */
public interface SourceSchemas {
  /** Knows nothing. */
  SourceSchemas NONE = table -> Optional.empty();

  /**
   * The table's key, and its columns in order. The columns are empty when only the key is known.
   */
  Optional<Schema> find(SourceTable table);

  /** How the table's columns have stood together, also where no table has taken its rows. */
  default ColumnLayouts layouts(SourceTable table) {
    return ColumnLayouts.NONE;
  }

  /** The tables whose rows have come through this Kafka topic. */
  default List<SourceTable> onTopic(String topic) {
    return List.of();
  }

  /** The tables that had shown when the delivery first asked, whether or not they are copied. */
  default List<KnownSource> established() {
    return List.of();
  }

  /** Whether some destination table that this source has written to still exists. */
  default boolean isCopied(SourceTable table) {
    return find(table).isPresent();
  }
}
