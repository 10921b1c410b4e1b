package io.tailrace.source.capture;

import io.tailrace.model.SourceTable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A row of the change table.
 *
 * @param oldRow a JSON object with the text of each value, or null
 * @param newRow the same
 */
public record RecordedChange(
    long id,
    Instant time,
    SourceTable table,
    String operation,
    @Nullable String oldRow,
    @Nullable String newRow) {}
