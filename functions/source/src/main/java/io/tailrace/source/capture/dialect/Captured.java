package io.tailrace.source.capture.dialect;

import io.tailrace.model.SourceTable;
import java.time.Instant;

/**
 * A table with triggers.
 *
 * @param layout names the columns that they record, where they cannot follow a change
 */
public record Captured(SourceTable table, Instant installed, String layout) {}
