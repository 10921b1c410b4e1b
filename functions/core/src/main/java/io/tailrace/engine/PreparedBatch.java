package io.tailrace.engine;

import java.util.List;

/** A batch's edits in the order of delivery, and its records that no table can take. */
record PreparedBatch(List<TableEdit> edits, List<DeadLetter> refused) {}
