package io.tailrace.merge;

import io.tailrace.schema.Key;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds versions in a history table without reading the rest of their keys' past. */
public interface VersionIndex {
  /**
   * One version of a key, counted back from the highest identity.
   *
   * @param upTo the highest identity to count, or null for no bound
   */
  record Lookup(Key key, @Nullable String upTo, int skipped) {}

  /** The identity that each look-up finds, or null. The table's index answers these. */
  List<@Nullable String> find(List<Lookup> lookups);

  /** The identity of a version that starts so many places before a time, if there is one. */
  Optional<String> before(Key key, Instant time, int skipped);

  Optional<String> after(Key key, Instant time, int skipped);

  /** The identities of the versions that start in a span of time, with both its ends. */
  List<String> between(Key key, @Nullable Instant first, @Nullable Instant last);
}
