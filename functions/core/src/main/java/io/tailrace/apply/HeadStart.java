package io.tailrace.apply;

import io.tailrace.apply.Preparer.Prepared;
import io.tailrace.apply.Preparer.Step;
import io.tailrace.model.Refusal;
import io.tailrace.rules.Routed;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Turns a batch's changes into edits as they are decoded, for the tables as they were last seen.
 * The values are then still in the processor's cache, and the writer is busy with the batch before.
 * It stops at the first change that needs more, and leaves the batch to the {@link Preparer}.
 */
final class HeadStart {
  private final Tables tables;
  private final List<Routed> changes;
  private final Map<Lane, Binding> used = new HashMap<>();
  private final List<Step> steps = new ArrayList<>();
  private final List<SetAside> setAside = new ArrayList<>();
  private int done;
  private boolean gaveUp;

  /** Follows a list that is still growing. */
  HeadStart(Tables tables, List<Routed> changes) {
    this.tables = tables;
    this.changes = changes;
  }

  /** Waits at a change that has no table yet, since the batch before may be making one. */
  void catchUp() {
    for (; !gaveUp && done < changes.size(); done++) {
      Routed routed = changes.get(done);
      Binding binding = used.computeIfAbsent(Lane.of(routed), tables::lastBinding);
      if (binding == null) {
        return;
      }
      try {
        binding.addSteps(routed, steps);
      } catch (Refusal refusal) {
        setAside.add(SetAside.of(routed.original(), binding.known().table().name(), refusal));
      } catch (Binding.Unmet leftToThePreparer) {
        gaveUp = true;
        steps.clear();
      }
    }
  }

  /** How many changes wait for a table. */
  int waiting() {
    return gaveUp ? 0 : changes.size() - done;
  }

  /** How many steps are ready. */
  int size() {
    return steps.size();
  }

  /** A copy of the steps from this one on, if their tables are still as they were. */
  Optional<List<Step>> steps(int from, int most) {
    return prepared()
        .map(all -> List.copyOf(steps.subList(from, Math.min(steps.size(), from + most))));
  }

  /** The whole batch so far, if its tables are still as they were. */
  Optional<Prepared> prepared() {
    for (Map.Entry<Lane, Binding> lane : used.entrySet()) {
      gaveUp = gaveUp || !tables.isCurrent(lane.getKey().target(), lane.getValue().known());
    }
    return gaveUp || done < changes.size()
        ? Optional.empty()
        : Optional.of(new Prepared(steps, setAside));
  }
}
