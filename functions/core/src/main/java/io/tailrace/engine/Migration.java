package io.tailrace.engine;

import io.tailrace.model.Gap;
import io.tailrace.model.TableChange;
import io.tailrace.model.TableChange.Kind;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.rules.Target;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.SchemaRequirement;
import io.tailrace.schema.SourceHistory;
import io.tailrace.schema.Table;
import io.tailrace.storage.AppliedDdl.Pass;
import io.tailrace.storage.ShapeHistory;
import io.tailrace.storage.TableState;
import java.util.List;
import java.util.function.Consumer;

/**
 * One table, freshly described, on its way through one statement of its source.
 *
 * @param statements is told of each statement that is run
 */
record Migration(
    SchemaEditor editor,
    Catalog catalog,
    Target target,
    TableChange step,
    CachedTable found,
    Consumer<String> statements) {
  Table table() {
    return found.table();
  }

  /** The place of the source among the table's, or -1. */
  int source() {
    return table().indexOf(target.source());
  }

  SourceHistory history() {
    return catalog.history(target.source());
  }

  ShapeHistory shapes() {
    return found.state().shapes();
  }

  Pass pass() {
    return found.state().appliedDdl().pass(step).orElse(Pass.START);
  }

  /**
   * Whether the table is Tailrace's own and has no other source, so that it can change as a whole.
   */
  boolean isSoleCopy() {
    return !table().adopted() && table().sources().size() == 1 && source() == 0;
  }

  boolean hasOlderRows() {
    return source() >= 0 && shapes().hasRowsBefore(source(), step);
  }

  /** Whether it is certain that no change from after the statement has been written. */
  boolean isEarly() {
    return found.state().watermark().isBeforeDdl(step.position());
  }

  void ran(List<String> ddl) {
    ddl.forEach(statements);
  }

  /** Makes a table meet requirements, and says whether that changed it. */
  boolean grow(Table table, SchemaRequirement... requirements) {
    SchemaPlan plan = catalog.plan(table, List.of(requirements));
    if (!plan.isEmpty()) {
      ran(editor.evolve(plan));
    }
    return !plan.isEmpty();
  }

  /** Gives a table a new version, so that every other writer describes it again and comes here. */
  void fence(Table table, Consumer<TableState> change) {
    editor.evolve(catalog.plan(table, List.of()));
    editor.amend(table.saved(), change);
  }

  /** Tells the user that the table is kept, although its source was dropped or renamed. */
  void noteRowsStay(String fate) {
    String note =
        "-- %s was %s at the source. Its rows stay in %s."
            .formatted(target.source(), fate, table().name());
    editor.note(table(), note);
    statements.accept(note);
  }

  void advance(Pass pass) {
    editor.amend(table(), state -> state.appliedDdl().advance(step, pass));
  }

  void finish(Consumer<TableState> findings) {
    editor.amend(
        table(),
        state -> {
          findings.accept(state);
          state.appliedDdl().finish(step);
        });
  }

  /** Finishes a statement that moves neither columns nor rows. */
  void settleTable() {
    SourceHistory history = history();
    if (step.kind() == Kind.DISCARDED && isSoleCopy() && hasOlderRows() && isEarly()) {
      ran(editor.dropTable(table()));
      return;
    } else if (step.kind() == Kind.DROPPED && history.isGone()) {
      noteRowsStay("dropped");
    }
    List<TableChange> earlier = history.before(step);
    boolean holdsRenamedRows =
        earlier.stream()
            .anyMatch(
                old -> old.kind() == Kind.RENAMED_TO && table().indexOf(old.otherName()) >= 0);
    boolean snapshotSince =
        history.steps().stream()
            .skip(earlier.size())
            .anyMatch(later -> later.kind() == Kind.DESCRIBED);
    finish(
        state -> {
          if (step.kind() == Kind.CREATED && hasOlderRows()) {
            state.shapes().emptied(source(), step, state.health());
          }
          if (step.kind() == Kind.CREATED && target.mode() == Mode.MIRROR) {
            // What earlier statements left in doubt is gone with the table that they were about.
            earlier.forEach(old -> state.health().close(ShapeHistory.gapOf(old)));
            if (isSoleCopy() && isEarly()) {
              state.health().clear(Gap.Kind.JOINED_MIDSTREAM);
            }
          }
          if (step.kind() == Kind.RENAMED_FROM && !snapshotSince) {
            state.health().open(ShapeHistory.gapOf(step));
          }
          if (holdsRenamedRows && step.kind() != Kind.DROPPED) {
            state
                .health()
                .open(
                    new Gap(
                        Gap.Kind.SCHEMA_CHANGE,
                        "namesake",
                        "The table holds the rows of a source table that was renamed, and of the one that took its name."));
          }
        });
  }
}
