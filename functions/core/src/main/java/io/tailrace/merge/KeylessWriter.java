package io.tailrace.merge;

import io.tailrace.model.Change.Operation;
import io.tailrace.model.Gap;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Position;
import io.tailrace.model.Precedence;
import io.tailrace.model.Row;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Edit;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.EqualInserts.Verdict;
import io.tailrace.storage.Locking;
import io.tailrace.storage.MarkerKind;
import io.tailrace.storage.RowCounts;
import io.tailrace.storage.RowHash;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.RowVersion;
import io.tailrace.storage.TableState;
import io.tailrace.storage.Truncation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes a table without a key, where an update or delete takes one row equal to its old image. */
final class KeylessWriter implements TableWriter {
  /** Matches no shape, since those are odd. */
  private static final long MIXED_SHAPES = 2;

  private static final String UNMATCHED =
      "A delete or an update found no equal row. Send whole old rows, or give the table a key.";

  /** The batch's inserts and deletes of one content. */
  private static final class Twins {
    private final @Nullable Object[] cells;
    private final List<RowCounts.Entry> entries = new ArrayList<>();
    private final IdentityHashMap<RowCounts.Entry, @Nullable Object[]> rows =
        new IdentityHashMap<>(1);
    private final List<RowImage> stored = new ArrayList<>();
    private boolean needsStored;
    private boolean anyLate;

    Twins(@Nullable Object[] cells) {
      this.cells = cells;
    }
  }

  private final TableStore store;
  private final TableState tableState;

  private final TableCounts counts;
  private final TableLayout layout;
  private final int hashPlace;
  private final int idPlace;
  private boolean startedOver;

  KeylessWriter(TableStore store, TableState tableState, TableCounts counts) {
    this.store = store;
    this.tableState = tableState;

    this.counts = counts;
    layout = store.layout();
    hashPlace = layout.place(OwnColumn.HASH);
    idPlace = layout.place(OwnColumn.ROW);
  }

  @Override
  public void write(List<Edit> all) {
    // Before the first read, so that the database can meanwhile write the edits before these.
    List<HashedEdit> fresh = new ArrayList<>(all.size());
    DedupLog taken = takeNew(hash(all), fresh);
    TruncateSweep sweep = new TruncateSweep(store, tableState, this);
    sweep.begin(new Truncations(store, tableState).record(all, counts));
    if (isMirror()) {
      sweep.begin(
          new KeylessSnapshots(store, tableState)
              .observe(fresh.stream().map(HashedEdit::edit).toList()));
    }
    List<HashedEdit> edits = new ArrayList<>(fresh.size());
    Set<String> truncated = new HashSet<>();
    for (HashedEdit hashed : fresh) {
      if (!tableState.isTruncated(hashed.edit().source(), hashed.edit().position())) {
        edits.add(hashed);
      } else {
        counts.stale(hashed.edit());
        if (hashed.after() != null) {
          truncated.add(hashed.after());
        }
      }
    }
    dropTruncatedDeletes(truncated);
    // A row can be found under a new set of columns only once it is stored.
    int start = 0;
    for (int i = 1; i <= edits.size(); i++) {
      if (i == edits.size() || !edits.get(start).hash().equals(edits.get(i).hash())) {
        writeSameColumns(edits.subList(start, i));
        start = i;
      }
    }
    taken.store();
  }

  @Override
  public void truncate(List<RowImage> rows, Truncation truncation) {
    store.delete(rows);
  }

  private boolean isMirror() {
    return store.table().mode() == Mode.MIRROR;
  }

  /** Adds those of the edits to the list that the table has not taken before. */
  private DedupLog takeNew(List<HashedEdit> edits, List<HashedEdit> fresh) {
    DedupLog taken =
        new DedupLog(
            store, tableState, edits.stream().map(HashedEdit::edit).toList(), edit -> null);
    List<Verdict> verdicts = taken.verdicts();
    List<HashedEdit> repeats = new ArrayList<>();
    for (int i = 0; i < edits.size(); i++) {
      (verdicts.get(i) == Verdict.NEW ? fresh : repeats).add(edits.get(i));
    }
    if (!repeats.isEmpty()
        && !startedOver
        && new RemovedRows(store, tableState).wasEmptied(repeats, fresh)) {
      startedOver = true;
      store.removeMarkers();
      tableState.health().clear(Gap.Kind.UNMATCHED_DELETE);
      fresh.clear();
      return takeNew(edits, fresh);
    }
    repeats.forEach(repeat -> counts.stale(repeat.edit()));
    return taken;
  }

  /** A delete stops waiting for its row when that comes, although a truncate has removed both. */
  private void dropTruncatedDeletes(Set<String> hashes) {
    if (hashes.isEmpty() || !tableState.health().has(Gap.Kind.UNMATCHED_DELETE)) {
      return;
    }
    Map<String, byte[]> tallies = store.readMarkers(MarkerKind.ROW_COUNTS, hashes, Locking.NONE);
    tallies.replaceAll((hash, stored) -> remember(settle(new Twins(new Object[0]), stored)));
    store.putMarkers(MarkerKind.ROW_COUNTS, tallies);
  }

  private byte[] remember(RowCounts tally) {
    tableState.health().add(Gap.Kind.UNMATCHED_DELETE, tally.newlyUnmatched(), UNMATCHED);
    if (isMirror() && tally.mayCountARowTwice()) {
      tableState.health().open(KeylessSnapshots.OVERLAP);
    }
    return tally.encode();
  }

  private List<HashedEdit> hash(List<Edit> edits) {
    List<HashedEdit> hashed = new ArrayList<>(edits.size());
    RowHash hash = null;
    for (Edit edit : edits) {
      if (edit.operation() != Operation.TRUNCATE) {
        @Nullable Object[] before = edit.before();
        @Nullable Object[] after = edit.after();
        @Nullable Object[] cells = before != null ? before : Objects.requireNonNull(after);
        hash = hash != null && hash.suits(cells) ? hash : new RowHash(layout, cells);
        hashed.add(
            new HashedEdit(
                edit,
                hash,
                before == null ? null : hash.of(before),
                after == null ? null : hash.of(after)));
      }
    }
    return hashed;
  }

  private void writeSameColumns(List<HashedEdit> run) {
    RowHash hash = run.get(0).hash();
    List<Edit> edits = run.stream().map(HashedEdit::edit).toList();
    Map<String, Twins> byHash = new LinkedHashMap<>();
    for (HashedEdit hashed : run) {
      Edit edit = hashed.edit();
      add(
          byHash,
          hashed.before(),
          edit.before(),
          new RowCounts.Entry(false, edit.source(), edit.position(), null));
      add(
          byHash,
          hashed.after(),
          edit.after(),
          new RowCounts.Entry(true, edit.source(), edit.position(), null));
    }
    Map<String, Twins> tallied = new LinkedHashMap<>(byHash);
    tallied.values().removeIf(twins -> !twins.needsStored && !twins.anyLate);
    Map<String, byte[]> tallies =
        store.readMarkers(MarkerKind.ROW_COUNTS, tallied.keySet(), Locking.NONE);
    tallied
        .entrySet()
        .removeIf(entry -> !entry.getValue().needsStored && !tallies.containsKey(entry.getKey()));
    long shape = hash.shape();
    boolean hashesAgree =
        !store.table().adopted()
            && (tableState.hashShape() == shape
                || (tableState.hashShape() == 0 && tableState.watermark().isEmpty()));
    readStored(tallied, hashesAgree ? null : hash);
    if (!hashesAgree
        && tallied.entrySet().stream()
            .anyMatch(e -> settle(e.getValue(), tallies.get(e.getKey())).lacksRows())) {
      Position newest =
          edits.stream()
              .map(Edit::position)
              .reduce((a, b) -> Precedence.supersedes(b, a) ? b : a)
              .orElseThrow();
      rehash(hash, newest);
      readStored(tallied, hash);
      hashesAgree = tableState.watermark().isBefore(newest);
    }
    tableState.hashedAs(hashesAgree ? shape : MIXED_SHAPES);
    store(byHash, tallied, tallies);
    // The next run of edits must see that it may be older than this one.
    edits.forEach(edit -> tableState.watermark().advance(edit.position()));
  }

  private void add(
      Map<String, Twins> byHash,
      @Nullable String hash,
      @Nullable Object @Nullable [] cells,
      RowCounts.Entry entry) {
    if (hash == null || cells == null) {
      return;
    }
    Twins twins = byHash.computeIfAbsent(hash, unused -> new Twins(cells));
    twins.entries.add(entry);
    twins.rows.put(entry, cells);
    twins.needsStored |=
        !entry.insert()
            || (isMirror()
                && KeylessSnapshots.mayBeStored(tableState, entry.source(), entry.position()));
    twins.anyLate |= !tableState.watermark().isBefore(entry.position());
    for (Object cell : cells) {
      counts.missing(Row.isSent(cell) ? 0 : 1);
    }
  }

  /**
   * Given a hash, it judges rows by their values, since their stored one may be over other columns.
   */
  private void readStored(Map<String, Twins> wanted, @Nullable RowHash hash) {
    List<@Nullable Object[]> hashes = new ArrayList<>();
    wanted.forEach(
        (name, twins) -> {
          twins.stored.clear();
          hashes.add(new Object[] {HexFormat.of().parseHex(name)});
        });
    int[] places = hash == null ? new int[] {hashPlace} : hash.places();
    for (RowImage row : store.readByHash(hashes, places)) {
      @Nullable Object[] cells = row.cells();
      Twins twins =
          wanted.get(
              hash == null ? HexFormat.of().formatHex((byte[]) cells[hashPlace]) : hash.of(cells));
      if (twins != null) {
        twins.stored.add(row);
      }
    }
  }

  /**
   * Hashes rows anew, after a column was dropped or retyped, or for rows that we found here. Rows
   * after these edits are left, as they may differ in a column that the edits do not have yet.
   */
  private void rehash(RowHash hash, Position upTo) {
    store.scan(
        TableLayout.both(hash.places(), hashPlace),
        page -> {
          List<RowImage> changed = new ArrayList<>();
          for (RowImage row : page) {
            byte[] current = HexFormat.of().parseHex(hash.of(row.cells()));
            if (!Arrays.equals(current, (byte[]) row.cells()[hashPlace])
                && Precedence.supersedes(upTo, row.version().position())) {
              row.cells()[hashPlace] = current;
              changed.add(row);
            }
          }
          store.upsert(changed);
        });
  }

  private void store(
      Map<String, Twins> byHash, Map<String, Twins> tallied, Map<String, byte[]> tallies) {
    List<RowImage> inserts = new ArrayList<>();
    List<@Nullable Object[]> deletes = new ArrayList<>();
    Map<String, byte[]> added = new HashMap<>();
    Map<String, byte[]> grown = new HashMap<>();
    byHash.forEach(
        (name, twins) -> {
          Iterable<RowCounts.Entry> standing = twins.entries;
          if (tallied.containsKey(name)) {
            RowCounts tally = settle(twins, tallies.get(name));
            tally.removedRows().forEach(id -> deletes.add(new Object[] {id}));
            (tallies.containsKey(name) ? grown : added).put(name, remember(tally));
            standing = tally.standing();
          }

          for (RowCounts.Entry entry : standing) {
            if (entry.rowId() == null) {
              // An old image can have fewer columns than the row that replaces it.
              @Nullable Object[] cells = twins.rows.getOrDefault(entry, twins.cells).clone();
              Arrays.setAll(cells, i -> Row.isSent(cells[i]) ? cells[i] : null);
              cells[hashPlace] = HexFormat.of().parseHex(name);
              inserts.add(new RowImage(cells, new RowVersion(entry.source(), entry.position())));
            }
          }
        });
    store.deleteKeys(deletes);
    store.addMarkers(MarkerKind.ROW_COUNTS, added);
    store.putMarkers(MarkerKind.ROW_COUNTS, grown);
    store.insert(inserts);
  }

  private RowCounts settle(Twins twins, byte @Nullable [] remembered) {
    RowCounts tally = new RowCounts();
    if (remembered != null) {
      tally.addRemembered(remembered);
    }
    for (RowImage row : twins.stored) {
      tally.add(
          new RowCounts.Entry(
              true, row.version().source(), row.version().position(), (Long) row.cells()[idPlace]));
    }
    twins.entries.forEach(tally::add);
    tally.settle(entry -> tableState.isTruncated(entry.source(), entry.position()));
    return tally;
  }

  @Override
  public void repair(List<Edit> edits) {
    List<RowImage> rows = new ArrayList<>();
    RowHash hash = null;
    for (Edit edit : edits) {
      @Nullable Object[] cells = Objects.requireNonNull(edit.after());
      hash = hash == null ? new RowHash(layout, cells) : hash;
      cells[hashPlace] = HexFormat.of().parseHex(hash.of(cells));
      rows.add(
          new RowImage(
              cells, new RowVersion(edit.source(), tableState.afterTruncations(edit.source()))));
    }
    if (hash != null && hash.shape() != tableState.hashShape()) {
      tableState.hashedAs(0);
    }
    store.insert(rows);
  }
}
