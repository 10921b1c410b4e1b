package io.tailrace.schema;

import io.tailrace.model.Change;
import io.tailrace.model.Position;
import io.tailrace.model.SourceTable;
import io.tailrace.model.TableChange;
import io.tailrace.model.TableChange.Kind;
import io.tailrace.rules.Reshaper;
import io.tailrace.rules.Routed;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.rules.Target;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Brings one target's changes from before its source's DDL up to the present names, so that they
 * land where they would have if they had come in order. Any thread may use it.
 */
public final class Lineage {
  /**
   * One statement as it bears on the target.
   *
   * @param next after a rename of the table, the target that its rows have moved to
   */
  private record Step(TableChange change, Reshaper reshaper, @Nullable Target next) {}

  private final SourceHistory history;
  private final List<Step> steps = new ArrayList<>();

  /** The function gives the target that takes over under a table's new name, if any can. */
  public Lineage(
      Target target, SourceHistory history, Function<SourceTable, Optional<Target>> successors) {
    this.history = history;
    for (TableChange change : history.steps()) {
      boolean idle =
          change.kind() == Kind.DESCRIBED
              || change.kind() == Kind.DROPPED
              || (change.kind() == Kind.ALTERED
                  && change.columns().isEmpty()
                  && change.doubt().isEmpty());
      if (!idle && target.mode() != Mode.CHANGE_LOG) {
        Target next =
            change.kind() == Kind.RENAMED_TO
                ? successors.apply(change.otherName()).orElse(null)
                : null;
        steps.add(new Step(change, new Reshaper(ColumnMoves.of(change, target)::reshape), next));
      }
    }
  }

  public SourceHistory history() {
    return history;
  }

  /** Whether no DDL has come after a change here, as is nearly always so. */
  public boolean isPast(Position position) {
    return steps.isEmpty() || !steps.get(steps.size() - 1).change().follows(position);
  }

  /**
   * The change as it reads today, or null if its table has since been replaced or discarded.
   *
   * @param lineages gives the lineage of a target that a renamed table has moved to
   */
  public @Nullable Routed translate(Routed routed, Function<Target, Lineage> lineages) {
    Position position = routed.change().position();
    if (isPast(position)) {
      return routed;
    }
    List<TableChange> crossed = new ArrayList<>();
    Target target = routed.target();
    Change change = routed.change();
    Iterator<Step> rest =
        steps.stream().dropWhile(step -> !step.change().follows(position)).iterator();
    while (rest.hasNext()) {
      Step step = rest.next();
      Kind kind = step.change().kind();
      if (kind == Kind.DISCARDED || kind == Kind.RENAMED_FROM) {
        return null;
      } else if (kind == Kind.ALTERED) {
        change = step.reshaper().apply(change);
        crossed.add(step.change());
      } else if (step.next() != null) {
        target = step.next();
        rest =
            lineages.apply(target).steps.stream()
                .dropWhile(next -> next.change().id() != step.change().id())
                .skip(1)
                .iterator();
        crossed.add(step.change().arrival());
      } else {
        return kind == Kind.CREATED && !lineages.apply(target).keepsPast(target, step)
            ? null
            : translated(routed, target, change, crossed);
      }
    }
    return translated(routed, target, change, crossed);
  }

  /** A row of a table that was created again is still wanted where deleted rows are kept. */
  private boolean keepsPast(Target target, Step created) {
    return target.mode() != Mode.MIRROR
        && steps.stream()
            .dropWhile(step -> !step.equals(created))
            .allMatch(
                step ->
                    step.change().kind() == Kind.CREATED || step.change().kind() == Kind.ALTERED);
  }

  private static Routed translated(
      Routed routed, Target target, Change change, List<TableChange> crossed) {
    return new Routed(
        target, change, routed.original(), new Routed.Translation(routed.change(), crossed));
  }
}
