package io.tailrace.engine;

import io.tailrace.schema.Edit;

/** An edit with the table that it is for. */
public record TableEdit(CachedTable table, Edit edit) {}
