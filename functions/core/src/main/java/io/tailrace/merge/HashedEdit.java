package io.tailrace.merge;

import io.tailrace.schema.Edit;
import io.tailrace.storage.RowHash;
import org.jspecify.annotations.Nullable;

/** An edit of a keyless table, with the hashes of its old and its new row where it has them. */
record HashedEdit(Edit edit, RowHash hash, @Nullable String before, @Nullable String after) {}
