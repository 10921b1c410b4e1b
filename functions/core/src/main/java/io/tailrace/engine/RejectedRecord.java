package io.tailrace.engine;

import io.tailrace.model.Rejection;
import java.time.Instant;

/**
 * A row of {@code tailrace_rejected}, without the record's content.
 *
 * @param table the source table
 * @param format names the decoder that reads the content back
 */
public record RejectedRecord(
    String id, String table, String origin, Rejection rejection, String format, Instant time) {}
