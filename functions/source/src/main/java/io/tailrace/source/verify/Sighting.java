package io.tailrace.source.verify;

import io.tailrace.model.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row as it was just read.
 *
 * @param feed where it came from, or null for a row of the copy
 * @param row its values under the names that the rules give them
 * @param texts the comparable text of each compared column
 */
record Sighting(@Nullable Feed feed, Row row, List<@Nullable String> texts, Trace trace) {}
