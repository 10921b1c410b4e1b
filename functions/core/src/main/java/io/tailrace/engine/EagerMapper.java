package io.tailrace.engine;

import io.tailrace.engine.TableCache.Mapped;
import io.tailrace.model.Refusal;
import io.tailrace.rules.Routed;
import io.tailrace.schema.Lineage;
import io.tailrace.schema.RowMapper;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Turns a batch's changes into edits as they are decoded, for the tables as they were last seen.
 * The values are then still in the processor's cache, and the writer is busy with the batch before.
 * It stops at the first change that needs more, and leaves the batch to the {@link BatchPreparer}.
 */
final class EagerMapper {
  private final TableCache tables;
  private final List<Routed> changes;
  private final Map<MappingKey, Mapped> used = new HashMap<>();
  private final List<TableEdit> edits = new ArrayList<>();
  private final List<DeadLetter> refused = new ArrayList<>();
  private int done;
  private boolean gaveUp;

  /** Follows a list that is still growing. */
  EagerMapper(TableCache tables, List<Routed> changes) {
    this.tables = tables;
    this.changes = changes;
  }

  /** Waits at a change that has no table yet, since the batch before may be making one. */
  void catchUp() {
    for (; !gaveUp && done < changes.size(); done++) {
      Routed routed = changes.get(done);
      Lineage lineage = tables.lastLineage(routed.target());
      if (lineage == null) {
        return;
      } else if (!lineage.isPast(routed.change().position())) {
        giveUp();
        return;
      }
      Mapped mapped = used.computeIfAbsent(MappingKey.of(routed), tables::lastMapping);
      if (mapped == null) {
        return;
      }
      try {
        mapped.addEdits(routed, edits);
      } catch (Refusal refusal) {
        refused.add(DeadLetter.of(routed.original(), mapped.table().table().name(), refusal));
      } catch (RowMapper.MustGrow leftToThePreparer) {
        giveUp();
      }
    }
  }

  private void giveUp() {
    gaveUp = true;
    edits.clear();
  }

  /** How many changes wait for a table. */
  int waiting() {
    return gaveUp ? 0 : changes.size() - done;
  }

  /** How many edits are ready. */
  int size() {
    return edits.size();
  }

  /** A copy of the edits from this one on, if their tables are still as they were. */
  Optional<List<TableEdit>> edits(int from, int most) {
    return prepared()
        .map(all -> List.copyOf(edits.subList(from, Math.min(edits.size(), from + most))));
  }

  /** The whole batch so far, if its tables are still as they were. */
  Optional<PreparedBatch> prepared() {
    for (Map.Entry<MappingKey, Mapped> key : used.entrySet()) {
      gaveUp = gaveUp || !tables.isCurrent(key.getKey().target(), key.getValue().table());
    }
    return gaveUp || done < changes.size()
        ? Optional.empty()
        : Optional.of(new PreparedBatch(edits, refused));
  }
}
