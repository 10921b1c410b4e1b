package io.tailrace.engine;

import io.tailrace.merge.ColumnRewrite;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Schema;
import io.tailrace.model.TableChange;
import io.tailrace.schema.ColumnMoves;
import io.tailrace.schema.Naming;
import io.tailrace.schema.SchemaRequirement;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.storage.AppliedDdl.Pass;
import io.tailrace.storage.ShapeHistory;
import io.tailrace.storage.TableState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Makes a table's columns follow one ALTER. Where the new names are still free, that takes DDL
 * alone. Where later rows have come first and taken them, the older rows are rewritten page by
 * page.
 */
final class ColumnMigration {
  private final Migration migration;
  private final Table table;
  private final ColumnMoves moves;
  private final Naming naming;

  ColumnMigration(Migration migration) {
    this.migration = migration;
    table = migration.table();
    moves = ColumnMoves.of(migration.step(), migration.target());
    naming = migration.catalog().naming();
  }

  /** Does and commits one piece. */
  void advance() {
    Pass pass = migration.pass();
    if (!table.isReady() || migration.source() < 0) {
      finish();
    } else if (!pass.renamed() && pass.cursor().isEmpty() && canRename()) {
      rename();
    } else if (!migration.shapes().hasRows()) {
      finish();
    } else {
      rewrite(pass);
    }
  }

  private boolean has(String column) {
    return table.indexOf(column) >= 0;
  }

  /** The columns whose values move, each with where to. */
  private Map<String, String> transfers() {
    Map<String, String> transfers = new LinkedHashMap<>(moves.renames());
    List<TableChange> earlier = migration.history().before(migration.step());
    for (String name : moves.taken()) {
      boolean wasDropped =
          moves.dropped().contains(name)
              || earlier.stream()
                  .anyMatch(
                      step -> ColumnMoves.of(step, migration.target()).dropped().contains(name));
      if (wasDropped || (migration.isSoleCopy() && migration.isEarly())) {
        transfers.putIfAbsent(name, moves.after(name));
      }
    }
    transfers.keySet().removeIf(name -> !has(name) && !wasJustRenamed(name, transfers));
    return transfers;
  }

  /** MySQL commits a rename before the catalog can follow. */
  private boolean wasJustRenamed(String name, Map<String, String> transfers) {
    return table.columns().stream().anyMatch(column -> name.equals(column.source()))
        && table.columns().stream()
            .filter(column -> column.source() == null && column.stored() != null)
            .anyMatch(column -> transfers.containsValue(column.name()));
  }

  private boolean canRename() {
    boolean hasRows = migration.shapes().hasRows();
    // A later row may use a former name for another column, and its value must stay under that.
    boolean formerNamesAreOld =
        !hasRows
            || migration.isEarly()
            || Objects.requireNonNull(table.key()).containsAll(moves.renames().keySet());
    boolean free = moves.taken().stream().noneMatch(this::has);
    return table.sources().size() == 1
        && ((free && formerNamesAreOld) || (hasRows && !table.adopted() && migration.isEarly()))
        && inOrder(transfers()).isPresent();
  }

  /**
   * An order in which each new name is free when its turn comes. Names that are swapped have none.
   */
  private static Optional<Map<String, String>> inOrder(Map<String, String> transfers) {
    Map<String, String> left = new LinkedHashMap<>(transfers);
    Map<String, String> ordered = new LinkedHashMap<>();
    while (!left.isEmpty()) {
      Optional<String> next =
          left.keySet().stream().filter(name -> !left.containsKey(left.get(name))).findFirst();
      if (next.isEmpty()) {
        return Optional.empty();
      }
      ordered.put(next.get(), Objects.requireNonNull(left.remove(next.get())));
    }
    return Optional.of(ordered);
  }

  private void rename() {
    Map<String, String> transfers = inOrder(transfers()).orElseThrow();
    boolean done = !transfers.keySet().stream().allMatch(this::has);
    List<TableColumn> columns = new ArrayList<>(table.columns());
    Map<String, String> names = new LinkedHashMap<>();
    transfers.forEach(
        (former, present) -> {
          int place =
              IntStream.range(0, columns.size())
                  .filter(i -> former.equals(table.columns().get(i).source()))
                  .findFirst()
                  .orElseThrow();
          for (int i = 0; i < columns.size(); i++) {
            TableColumn other = columns.get(i);
            boolean inTheWay = present.equals(other.source()) || other.name().equals(present);
            if (inTheWay && (other.stored() == null || (done && other.source() == null))) {
              columns.set(i, TableColumn.vacant(i));
            }
          }
          TableColumn column = columns.get(place);
          String name =
              keepsName(column, present)
                  ? column.name()
                  : naming.legal(present, taken -> isTaken(taken, columns, place));
          columns.set(place, column.renamed(name, present));
          if (!name.equals(column.name()) && !done) {
            names.put(column.name(), name);
          }
        });
    migration.ran(migration.editor().renameColumns(table.withColumns(columns), names));
    migration.advance(new Pass(true, List.of(), false));
  }

  /** A name that the user chose, in their own table or by a rule, stays. */
  private boolean keepsName(TableColumn column, String present) {
    boolean byRule =
        migration.step().renames().containsValue(present)
            && !migration.step().renames().containsKey(column.source());
    return (table.adopted() || byRule) && !moves.taken().contains(column.source());
  }

  private boolean isTaken(String name, List<TableColumn> columns, int except) {
    return IntStream.range(0, columns.size())
        .anyMatch(i -> i != except && naming.sameColumn(columns.get(i).name(), name));
  }

  private void rewrite(Pass pass) {
    Map<String, String> transfers = pass.renamed() ? Map.of() : transfers();
    if (transfers.keySet().stream().anyMatch(Objects.requireNonNull(table.key())::contains)) {
      throw new DestinationException(
          DestinationException.Fault.REFUSED, "a key column's new name is already in use");
    }
    if (pass.cursor().isEmpty()
        && migration.grow(table, new SchemaRequirement.Rows(wanted(transfers, pass)))) {
      return;
    }
    // A column that was made with its fill needs no row written, and nor does NULL in a new one.
    List<Column> constants =
        moves.added().stream()
            .filter(column -> transfers.containsKey(column.name()) || !readsAlready(column))
            .toList();

    if (transfers.isEmpty() && (!migration.hasOlderRows() || constants.isEmpty())) {
      finish();
      return;
    }
    ColumnRewrite rewrite =
        new ColumnRewrite(
            migration.editor().rows(table),
            migration.catalog().capabilities(),
            migration.source(),
            migration.step());
    Set<String> vacated = new HashSet<>(table.adopted() ? Set.of() : transfers.keySet());
    vacated.removeAll(moves.taken());
    ColumnRewrite.Page page = rewrite.next(pass.cursor(), transfers, constants, vacated);
    List<String> cursor = page.cursor();
    boolean inUse = pass.keptRows() || page.inUse();
    if (table.isKeyless()) {
      migration.editor().amend(table, TableState::outdateHashes);
    }
    if (!cursor.isEmpty()) {
      migration.advance(new Pass(pass.renamed(), cursor, inUse));
      return;
    }
    finish();
    vacated.removeIf(name -> inUse || isStillInUse(name));
    dropAll(vacated);
  }

  private boolean readsAlready(Column added) {
    TableColumn column = table.column(added.name());
    if (migration.pass().renamed()) {
      return (added.fill() == null) == (column.fill() == null);
    }
    return added.fill() == null && column.fill() == null && !mayHaveOldValues(added.name());
  }

  private boolean mayHaveOldValues(String name) {
    return migration.shapes().isSent(migration.source(), name, migration.step()::follows)
        || migration.history().before(migration.step()).stream()
            .anyMatch(
                step ->
                    step.kind() != TableChange.Kind.DESCRIBED
                        && step.kind() != TableChange.Kind.CREATED
                        && (step.kind() == TableChange.Kind.DROPPED
                            || step.other() != null
                            || ColumnMoves.of(step, migration.target()).names().contains(name)));
  }

  private boolean isSentLater(String name) {
    return migration
        .shapes()
        .isSent(migration.source(), name, position -> !migration.step().follows(position));
  }

  /** The key, and the columns that the old rows' values go to. */
  private Schema wanted(Map<String, String> transfers, Pass pass) {
    List<String> key = Objects.requireNonNull(table.key());
    Map<String, Column> columns = new LinkedHashMap<>();
    key.forEach(name -> columns.put(name, new Column(name, typeOf(name))));
    transfers.forEach(
        (former, present) -> columns.put(present, new Column(present, typeOf(former))));
    for (Column added : moves.added()) {
      // A default would reach other sources' rows, and those from after a later DROP.
      columns.put(added.name(), pass.renamed() ? added : new Column(added.name(), added.type()));
    }
    return new Schema(List.copyOf(columns.values()), key);
  }

  private ColumnType typeOf(String column) {
    return table.column(column).type();
  }

  /** Whether another source, or a later column of this one, may have values under the name. */
  private boolean isStillInUse(String name) {
    List<TableChange> steps = migration.history().steps();
    return !migration.isSoleCopy()
        || isSentLater(name)
        || steps.stream()
            .dropWhile(step -> step.id() != moves.id())
            .anyMatch(step -> ColumnMoves.of(step, migration.target()).taken().contains(name));
  }

  /** A column whose values have all moved is dropped, unless the user has built on it. */
  private void dropAll(Set<String> vacated) {
    Table left = table;
    for (String source : vacated) {
      int place = left.indexOf(source);
      String name = left.columns().get(place).name();
      if (left.indexes().stream().noneMatch(index -> index.columns().contains(name))) {
        List<TableColumn> columns = new ArrayList<>(left.columns());
        columns.set(place, TableColumn.vacant(place));
        migration.ran(migration.editor().dropColumn(left.withColumns(columns), name));
        left = left.withColumns(columns).saved();
      }
    }
  }

  private void finish() {
    TableChange step = migration.step();
    boolean lostKey = table.key() != null && !Collections.disjoint(table.key(), moves.dropped());
    TableChange judged =
        lostKey ? step.doubted("The source dropped a column of the table's key.") : step;
    migration.finish(
        state -> {
          if (!judged.doubt().isEmpty() && migration.hasOlderRows()) {
            state.health().open(ShapeHistory.gapOf(judged));
          }
          state.shapes().explained(migration.source(), step, moves, state.health());
        });
  }
}
