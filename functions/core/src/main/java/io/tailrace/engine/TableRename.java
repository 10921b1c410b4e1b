package io.tailrace.engine;

import io.tailrace.merge.RowTransfer;
import io.tailrace.model.Gap;
import io.tailrace.model.TableChange;
import io.tailrace.model.TableChange.Kind;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.rules.Target;
import io.tailrace.schema.SchemaRequirement;
import io.tailrace.schema.Table;
import io.tailrace.storage.AppliedDdl.Pass;
import io.tailrace.storage.Health;
import io.tailrace.storage.ShapeHistory;
import io.tailrace.storage.TableState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes a table follow its source to a new name. If later rows have come first and made a table of
 * that name, the older rows are moved into it page by page.
 *
 * @param next the target under the new name, or null if the rules treat that one otherwise
 */
record TableRename(Migration migration, @Nullable Target next) {
  /** Does and commits one piece. */
  void advance() {
    Table table = migration.table();
    if (next == null || migration.source() < 0) {
      leave();
      return;
    }
    CachedTable successor = new TableResolver(migration.catalog()).resolve(next);
    Table there = successor.table();
    if (there.name().equals(table.name())) {
      renameTo(table.name(), next);
    } else if (!migration.hasOlderRows()) {
      // It was made for a later table of the old name.
      migration.finish(state -> {});
    } else if (!migration.isSoleCopy() || successor.isBelowFloor(next, migration.step())) {
      leave();
    } else if (!there.isSaved() && !there.adopted() && migration.isEarly()) {
      renameTo(there.name(), next);
    } else if (table.mode() == Mode.HISTORY) {
      leave();
    } else if (!migration.grow(
        there,
        new SchemaRequirement.Source(next.source()),
        new SchemaRequirement.Rows(table.sourceSchema()))) {
      moveRows(there, next);
    }
  }

  /**
   * The rows stay where they are, and the table under the new name will be marked for lacking them.
   */
  private void leave() {
    migration.noteRowsStay("renamed to " + migration.step().otherName());
    migration.finish(state -> {});
  }

  private void renameTo(String name, Target successor) {
    Table renamed =
        migration.table().renamed(name, migration.target().source(), successor.source());
    migration.ran(migration.editor().renameTable(migration.table(), renamed));
    migration.editor().amend(renamed.saved(), state -> arrived(state, successor));
  }

  /** What happened under the new name before the rename happened to other tables. */
  private void arrived(TableState state, Target successor) {
    earlierSteps(successor).forEach(state.appliedDdl()::finish);
    state.appliedDdl().finish(migration.step());
  }

  private List<TableChange> earlierSteps(Target successor) {
    return migration.catalog().history(successor.source()).before(migration.step());
  }

  private void moveRows(Table there, Target successor) {
    SchemaEditor editor = migration.editor();
    Table table = migration.table();
    int source = there.indexOf(successor.source());
    if (migration.pass().cursor().isEmpty()) {
      migration.fence(there, TableState::outdateHashes);
    }
    RowTransfer transfer =
        new RowTransfer(
            editor.rows(table),
            migration.found().state(),
            editor.rows(there),
            // Another writer may have committed just before the fence.
            migration.catalog().state(there).orElseThrow(),
            migration.catalog().capabilities(),
            source,
            migration.step());
    RowTransfer.Page page = transfer.next(migration.pass().cursor());
    boolean keepsRows = page.keptAny() || migration.pass().keptRows();
    if (!page.cursor().isEmpty()) {
      migration.advance(new Pass(false, page.cursor(), keepsRows));
      return;
    }
    boolean nameWasUsed =
        earlierSteps(successor).stream().anyMatch(step -> step.kind() != Kind.DESCRIBED);
    // A later table of the old name may have overwritten or removed rows that were to move.
    boolean whole = migration.isEarly() && !keepsRows && !nameWasUsed && !table.isKeyless();
    editor.amend(
        there,
        state -> {
          transfer.handOverTruncations(state);
          tookOver(state, source, whole, successor);
        });
    if (keepsRows) {
      migration.finish(
          state -> state.shapes().emptied(migration.source(), migration.step(), state.health()));
    } else {
      editor.copyMarkers(table, there);
      migration.ran(editor.dropTable(table));
    }
  }

  /** Rows that the former table lacked may yet come. Nothing in the new one closes other gaps. */
  private void inheritGaps(Health health) {
    Health former = migration.found().state().copy().health();
    for (TableChange rename : migration.catalog().links().renames()) {
      Gap lacking = ShapeHistory.gapOf(rename);
      if (rename.kind() == Kind.RENAMED_FROM && former.has(lacking)) {
        former.close(lacking);
        health.open(lacking);
      }
    }
    health.takeSamples(Gap.Kind.JOINED_MIDSTREAM, former);
    former
        .reasons()
        .forEach(reason -> health.open(new Gap(reason.kind(), "moved", reason.detail())));
  }

  private void tookOver(TableState state, int source, boolean whole, Target successor) {
    Health health = state.health();
    Gap lacking = ShapeHistory.gapOf(migration.step().arrival());
    health.close(lacking);
    if (whole) {
      health.clear(Gap.Kind.JOINED_MIDSTREAM);
    } else {
      health.open(new Gap(lacking.kind(), "moved", lacking.detail()));
    }
    inheritGaps(health);
    state.shapes().movedIn(source);
    List<String> erasedBy = migration.found().state().removals().erasedBy();
    if (!erasedBy.isEmpty()) {
      state.removals().erased(erasedBy);
    }
    arrived(state, successor);
  }
}
