package io.tailrace.engine;

import io.tailrace.model.Change;
import io.tailrace.model.Gap;
import io.tailrace.model.Origin;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Refusal;
import io.tailrace.model.SourceTable;
import io.tailrace.model.TableChange;
import io.tailrace.model.TableChange.Kind;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Router;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.rules.Target;
import io.tailrace.schema.Edit;
import io.tailrace.schema.SchemaRequirement;
import io.tailrace.schema.SourceHistory;
import io.tailrace.storage.AppliedDdl.Pass;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes a table follow its source's DDL. Whoever finds a statement that the table has not followed
 * does that before writing a row, so a migration that one invocation leaves is finished by the
 * next.
 */
final class Migrator {
  private record Visit(SourceTable source, long step) {}

  private static final Gap MISSED_RULE =
      new Gap(
          Gap.Kind.SCHEMA_CHANGE,
          "rule",
          "Rows came before the DDL of a rename, so their rule did not apply to the new name.");

  private final Destination destination;
  private final Router router;
  private final Set<Visit> visited = new HashSet<>();
  private final Consumer<String> statements;
  private boolean changed;

  /** It tells of each statement that it runs. */
  Migrator(Destination destination, Router router, Consumer<String> statements) {
    this.destination = destination;
    this.router = router;
    this.statements = statements;
  }

  /**
   * The target that takes the same rows under a table's other name, if the rules treat both alike.
   */
  static Optional<Target> counterpart(Router router, Target target, SourceTable other) {
    int route =
        router.targets(target.source()).stream()
            .map(Target::destination)
            .toList()
            .indexOf(target.destination());
    List<Target> others = router.targets(other);
    boolean alike = router.writtenRule(target.source()).treatsRowsLike(router.writtenRule(other));
    return alike && route >= 0 && route < others.size()
        ? Optional.of(others.get(route))
        : Optional.empty();
  }

  /** Follows all of the history, and says whether there was anything to do. That commits. */
  boolean settle(Target target, SourceHistory history) {
    settle(target, history.steps());
    return changed;
  }

  private void settle(Target target, List<TableChange> steps) {
    if (steps.isEmpty() || target.mode() == Mode.CHANGE_LOG) {
      return;
    }
    Optional<CachedTable> known = saved(target);
    for (TableChange step : steps) {
      boolean done =
          step.kind() == Kind.DESCRIBED
              || known.filter(table -> table.isBelowFloor(target, step)).isPresent()
              || known.filter(table -> table.state().appliedDdl().has(step)).isPresent();
      if (!done
          && (known.isPresent() || step.kind() == Kind.RENAMED_FROM)
          && visited.add(new Visit(target.source(), step.id()))) {
        follow(target, step);
        known = saved(target);
      }
    }
  }

  private void follow(Target target, TableChange step) {
    Optional<Target> other =
        Optional.ofNullable(step.other()).flatMap(name -> counterpart(router, target, name));
    if (other.isPresent() && (step.kind() == Kind.RENAMED_FROM || step.kind() == Kind.RENAMED_TO)) {
      // Each half of a rename waits for what came before it under the other name.
      List<TableChange> earlier = new ArrayList<>(history(other.get()).before(step));
      if (step.kind() == Kind.RENAMED_FROM) {
        history(other.get()).steps().stream()
            .filter(half -> half.id() == step.id())
            .forEach(earlier::add);
      } else {
        visited.add(new Visit(other.get().source(), step.id()));
      }
      settle(other.get(), earlier);
    }
    if (step.kind() == Kind.RENAMED_FROM && saved(target).isEmpty() && wasCopied(target, step)) {
      List<SchemaRequirement> source = List.of(new SchemaRequirement.Source(target.source()));
      edit(editor -> editor.evolve(destination.catalog().plan(resolve(target).table(), source)));
    }
    Optional<CachedTable> table =
        saved(target).filter(found -> !found.state().appliedDdl().has(step));
    if (table.isEmpty()) {
      return;
    }
    if (step.kind() == Kind.CREATED || step.kind() == Kind.RENAMED_FROM) {
      removeEarlierRows(target, step);
    } else if (step.kind() == Kind.RENAMED_TO && isAboutToMove(table.get(), target, step)) {
      other
          .filter(
              next -> saved(next).filter(there -> awaitsRows(there, table.get(), step)).isPresent())
          .ifPresent(next -> removeEarlierRows(next, step));
    }
    try {
      while (edit(editor -> advance(editor, target, step, other.orElse(null))).orElse(false)) {
        // Each round has committed a page of rows, or a change of the table.
      }
    } catch (DestinationException e) {
      if (!e.fault().isRefusal()) {
        throw e;
      }
      giveUp(target, step, String.valueOf(e.getMessage()));
    } catch (Refusal refusal) {
      giveUp(target, step, String.valueOf(refusal.getMessage()));
    }
  }

  private static boolean isAboutToMove(CachedTable table, Target target, TableChange rename) {
    return table.state().appliedDdl().pass(rename).isEmpty()
        && table.state().shapes().hasRowsBefore(table.table().indexOf(target.source()), rename);
  }

  private static boolean awaitsRows(CachedTable there, CachedTable moving, TableChange rename) {
    return there.table().id() != moving.table().id() && !there.state().appliedDdl().has(rename);
  }

  /** Does the next piece of a statement, and says whether more is left. */
  private boolean advance(
      SchemaEditor editor, Target target, TableChange step, @Nullable Target other) {
    CachedTable found = saved(target).orElse(null);
    if (found == null || found.state().appliedDdl().has(step)) {
      return false;
    }
    Migration migration =
        new Migration(editor, destination.catalog(), target, step, found, statements);
    if (found.state().appliedDdl().pass(step).isEmpty()) {
      boolean missed = laterRowsMissedRule(migration, other);
      migration.fence(
          found.table(),
          state -> {
            state.appliedDdl().advance(step, Pass.START);
            if (missed) {
              state.health().open(MISSED_RULE);
            }
          });
      return true;
    }
    switch (step.kind()) {
      case ALTERED -> new ColumnMigration(migration).advance();
      case RENAMED_TO -> new TableRename(migration, other).advance();
      default -> migration.settleTable();
    }
    return true;
  }

  /** Whether rows have overtaken a rename, and were stored by a rule that had not followed it. */
  private boolean laterRowsMissedRule(Migration migration, @Nullable Target other) {
    TableChange step = migration.step();
    boolean overtaken =
        step.kind() == Kind.ALTERED
            ? !migration.isEarly()
            : step.kind() == Kind.RENAMED_TO && other != null && wasTakenUnlinked(other, step);
    return overtaken && router.dependsOnNames(migration.target().source(), step);
  }

  /** Whether a new name's rows were taken while nothing linked that name to the former one. */
  private boolean wasTakenUnlinked(Target renamed, TableChange rename) {
    return !destination.catalog().sources(renamed.source()).isEmpty()
        && history(renamed).before(rename).stream()
            .noneMatch(
                old -> old.kind() == Kind.RENAMED_FROM && old.otherName().equals(rename.table()));
  }

  private void giveUp(Target target, TableChange step, String why) {
    Gap gap =
        new Gap(
            Gap.Kind.SCHEMA_CHANGE,
            "ddl " + step.id(),
            "The table could not follow its source's DDL: %s.".formatted(why));
    edit(
        editor -> {
          saved(target)
              .ifPresent(
                  found ->
                      editor.amend(
                          found.table(),
                          state -> {
                            state.health().open(gap);
                            state.appliedDdl().finish(step);
                          }));
          return gap;
        });
  }

  /** The source has put another table under this name, which the rows' own topic does not show. */
  private void removeEarlierRows(Target target, TableChange step) {
    CachedTable table = resolve(target);
    int source = table.table().indexOf(target.source());
    boolean hadEarlierLife = step.kind() == Kind.CREATED && !history(target).before(step).isEmpty();
    if (source >= 0
        && !table.isBelowFloor(target, step)
        && (hadEarlierLife || table.state().shapes().hasRowsBefore(source, step))) {
      Change truncate = new Change.Truncate(new Statement(), target.source(), step.position());
      Edit edit =
          new Edit(
              new Routed(target, truncate, truncate),
              source,
              Change.Operation.TRUNCATE,
              null,
              null,
              null,
              null);
      prepare();
      Transaction transaction = destination.transaction();
      transaction.write(List.of(new TableEdit(table, edit)));
      transaction.commit(BatchNotes.NONE);
    }
  }

  /** Whether the name had a copy, which has just gone along with a rename. */
  private boolean wasCopied(Target target, TableChange step) {
    List<TableChange> earlier = history(target).before(step);
    TableChange last = earlier.isEmpty() ? step : earlier.get(earlier.size() - 1);
    return last.kind() == Kind.RENAMED_TO
        && counterpart(router, target, last.otherName()).flatMap(this::saved).isPresent();
  }

  private <T> Optional<T> edit(Function<SchemaEditor, T> work) {
    prepare();
    Optional<T> result = destination.exclusively(work);
    changed = result.isPresent();
    return result;
  }

  /** The caller may have rows under way, which must not be committed with the migration. */
  private void prepare() {
    if (!changed) {
      destination.abandon();
    }
    changed = true;
  }

  private SourceHistory history(Target target) {
    return destination.catalog().history(target.source());
  }

  private CachedTable resolve(Target target) {
    return new TableResolver(destination.catalog()).resolve(target);
  }

  private Optional<CachedTable> saved(Target target) {
    try {
      return Optional.of(resolve(target)).filter(found -> found.table().isSaved());
    } catch (Refusal saidWithEachRecord) {
      return Optional.empty();
    }
  }

  /** The origin of a truncate that the source's DDL implies. */
  private record Statement() implements Origin {
    @Override
    public String describe() {
      return "the source's DDL";
    }

    @Override
    public RawRecord keep() {
      return new RawRecord("ddl", new byte[0]);
    }
  }
}
