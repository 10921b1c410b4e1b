package io.tailrace.engine;

import io.tailrace.rules.Rules;
import java.util.List;

/** Gives a destination's tables the indexes that the rules ask for, while writers go on. */
public interface IndexBuilder {
  /** For a destination that has no indexes. */
  IndexBuilder NONE = rules -> List.of();

  /**
   * Builds what is missing, and returns once that is done. An index that fails is reported as such.
   *
   * @throws DestinationException if the destination cannot be reached
   */
  List<IndexStatus> build(Rules rules);
}
