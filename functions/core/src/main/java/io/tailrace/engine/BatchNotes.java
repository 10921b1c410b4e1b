package io.tailrace.engine;

import io.tailrace.model.KnownSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a batch commits beside its rows.
 *
 * @param checkpoints by name, with null for one to remove
 */
public record BatchNotes(
    Collection<DeadLetterStore.Addition> deadLetters,
    Map<String, @Nullable String> checkpoints,
    Collection<KnownSource> sources,
    Map<CachedTable, List<GapNote>> gaps) {
  public static final BatchNotes NONE = new BatchNotes(List.of(), Map.of(), List.of(), Map.of());
}
