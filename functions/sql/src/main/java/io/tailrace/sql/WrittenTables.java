package io.tailrace.sql;

import io.tailrace.engine.CachedTable;
import io.tailrace.engine.GapNote;
import io.tailrace.engine.Report;
import io.tailrace.engine.TableEdit;
import io.tailrace.merge.LockMode;
import io.tailrace.merge.Merger;
import io.tailrace.merge.WriteConflict;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Edit;
import io.tailrace.sql.catalog.TableStateStore;
import io.tailrace.storage.Locking;
import io.tailrace.storage.TableState;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The tables that one transaction writes. Each has a state row, whose lock is the table lock. */
final class WrittenTables {
  private final Session session;
  private final Lanes lanes;
  private final LockMode leastLock;

  /** By id, since every writer must take the table locks in one order. */
  private final Map<Long, TableTransaction> tables = new TreeMap<>();

  WrittenTables(Session session, Lanes lanes, LockMode leastLock) {
    this.session = session;
    this.lanes = lanes;
    this.leastLock = leastLock;
  }

  /** Takes the table locks that these edits need. Nothing may have been written yet. */
  void begin(List<TableEdit> edits) {
    byTable(edits).forEach((table, own) -> add(table, lockModeFor(table, own)));
    lockStates();
  }

  TableTransaction lock(CachedTable table) {
    TableTransaction locked = add(table, LockMode.TABLE);
    lockStates();
    return locked;
  }

  private void lockStates() {
    List<Long> ids = tables.keySet().stream().filter(id -> of(id).locksTable()).toList();
    Map<Long, TableState> latest =
        session.dialect().call(() -> states().read(ids, Locking.FOR_UPDATE));
    ids.forEach(id -> of(id).startFrom(latest.get(id)));
  }

  /**
   * Queues what these edits come to.
   *
   * @throws WriteConflict if they need a table lock that was not taken at the start
   */
  void write(List<TableEdit> edits, Report report) {
    byTable(edits)
        .forEach(
            (table, own) -> {
              TableTransaction begun = tables.get(table.table().id());
              LockMode needed = lockModeFor(table, own);
              if (needed == LockMode.TABLE && (begun == null || !begun.locksTable())) {
                throw new WriteConflict(LockMode.TABLE);
              }
              (begun != null ? begun : add(table, needed))
                  .write(own, report.table(table.table().name()));
            });
  }

  void withTable(CachedTable table, Consumer<Merger> work) {
    TableTransaction begun = tables.get(table.table().id());
    work.accept((begun != null ? begun : open(table, LockMode.NONE)).merger());
  }

  /** Commits the rows that went to a second connection, if any did. */
  void commitSecondLane() {
    lanes.commitSecond(tables);
  }

  /** Opens and closes the gaps that decoders found. */
  void note(Map<CachedTable, List<GapNote>> gaps) {
    gaps.forEach(
        (table, notes) -> {
          TableTransaction begun = tables.get(table.table().id());
          notes.forEach((begun != null ? begun : add(table, LockMode.NONE))::note);
        });
  }

  /** Returns what puts the tables' states back as they are now, to go with a savepoint. */
  Runnable undoPoint() {
    Set<Long> present = Set.copyOf(tables.keySet());
    List<Runnable> undos = tables.values().stream().map(TableTransaction::undoPoint).toList();
    return () -> {
      tables.keySet().retainAll(present);
      undos.forEach(Runnable::run);
    };
  }

  /**
   * Replaces each table's state, first making sure of what others have committed meanwhile.
   *
   * @return whether others have
   */
  boolean replaceStates() throws SQLException {
    Map<Long, BooleanSupplier> overtaken = new LinkedHashMap<>();
    for (long id : tables.keySet()) {
      overtaken.put(id, states().replace(id, of(id).state()));
    }
    session.statements().flush();
    tables.values().forEach(TableTransaction::checkUnreadRows);
    overtaken.values().removeIf(BooleanSupplier::getAsBoolean);
    Map<Long, TableState> latest = states().read(overtaken.keySet(), Locking.FOR_UPDATE);
    for (long id : overtaken.keySet()) {
      of(id).catchUp(latest.get(id));
      states().replace(id, of(id).state());
    }
    return !overtaken.isEmpty();
  }

  void committed(Report report) {
    tables.values().forEach(table -> table.committed(report));
  }

  boolean skippedReads() {
    return tables.values().stream().anyMatch(TableTransaction::skippedReads);
  }

  TableTransaction of(CachedTable table) {
    return of(table.table().id());
  }

  private TableTransaction of(long id) {
    return Objects.requireNonNull(tables.get(id));
  }

  private TableTransaction add(CachedTable table, LockMode lockMode) {
    TableTransaction added = open(table, lockMode);
    tables.put(table.table().id(), added);
    lanes.share(table.table().id(), () -> lockMode == LockMode.NONE && hasIndependentRows(table));
    return added;
  }

  private boolean hasIndependentRows(CachedTable table) {
    return table.table().mode() != Mode.CHANGE_LOG && !new RowLinks(session).tiesRows(table);
  }

  private TableTransaction open(CachedTable table, LockMode lockMode) {
    // A change log is locked only for the sake of its markers, and none of its rows builds on
    // another.
    boolean appends = table.table().mode() == Mode.CHANGE_LOG && !table.table().adopted();
    boolean skipsReads = (appends ? leastLock : lockMode) == LockMode.NONE;
    return new TableTransaction(
        table, new JdbcTableStore(session, table.layout(), lanes), lockMode, skipsReads);
  }

  private LockMode lockModeFor(CachedTable table, List<Edit> edits) {
    return leastLock.orAtLeast(Merger.lockModeFor(table.table(), edits));
  }

  private TableStateStore states() {
    return session.catalog().states();
  }

  private static Map<CachedTable, List<Edit>> byTable(List<TableEdit> edits) {
    Map<CachedTable, List<Edit>> byTable = new LinkedHashMap<>();
    CachedTable table = null;
    List<Edit> own = new ArrayList<>();
    for (TableEdit each : edits) {
      if (!each.table().equals(table)) {
        table = each.table();
        own = byTable.computeIfAbsent(table, first -> new ArrayList<>());
      }
      own.add(each.edit());
    }
    return byTable;
  }
}
