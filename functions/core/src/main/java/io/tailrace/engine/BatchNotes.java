package io.tailrace.engine;

import io.tailrace.model.KnownSource;
import io.tailrace.model.SourceLinks;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a batch commits beside its rows.
 *
 * @param checkpoints by name, with null for one to remove
 * @param linksCheck is given the links as they are just before the commit, and may throw
 */
public record BatchNotes(
    Collection<DeadLetterStore.Addition> deadLetters,
    Map<String, @Nullable String> checkpoints,
    Collection<KnownSource> sources,
    Map<CachedTable, List<GapNote>> gaps,
    @Nullable Consumer<SourceLinks> linksCheck) {
  public static final BatchNotes NONE =
      new BatchNotes(List.of(), Map.of(), List.of(), Map.of(), null);
}
