package io.tailrace.sql;

import io.tailrace.merge.RowSearch;
import io.tailrace.merge.TableStore;
import io.tailrace.merge.VersionIndex;
import io.tailrace.model.OwnColumn;
import io.tailrace.schema.Cells;
import io.tailrace.schema.Key;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableDescription;
import io.tailrace.schema.TableLayout;
import io.tailrace.sql.catalog.MarkerStore;
import io.tailrace.sql.dialect.Dialect;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.ForeignKey;
import io.tailrace.sql.dialect.Relation;
import io.tailrace.sql.dialect.Statements;
import io.tailrace.sql.dialect.UpdateCounts;
import io.tailrace.storage.Locking;
import io.tailrace.storage.MarkerKind;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.RowVersion;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads and writes one table's rows and markers through a session's statements. */
final class JdbcTableStore implements TableStore {
  private static final int PAGE = 2000;

  private final Dialect dialect;
  private final Statements statements;
  private final Lanes lanes;
  private final MarkerStore markers;
  private final TableLayout layout;
  private final List<Field> allFields;
  private final Relation relation;
  private final TableSql sql;
  private final TableRelations relations;

  JdbcTableStore(Session session, TableLayout layout) {
    this(session, layout, new Lanes(session));
  }

  JdbcTableStore(Session session, TableLayout layout, Lanes lanes) {
    this.layout = layout;
    this.lanes = lanes;
    dialect = session.dialect();
    statements = session.statements();
    markers = session.catalog().markers();
    sql = new TableSql(session, layout);
    relations = new TableRelations(sql);
    Table table = layout.table();
    allFields = table.columns().stream().map(Field::of).toList();
    List<Field> rowKey = fields(layout.rowKey());
    String index =
        table
            .uniqueIndexOn(rowKey.stream().map(Field::name).toList())
            .map(TableDescription.Index::name)
            .orElse("");
    relation = new Relation(table.name(), rowKey, index);
  }

  @Override
  public TableLayout layout() {
    return layout;
  }

  @Override
  public List<RowImage> read(Collection<Key> keys, int[] places, Locking locking) {
    return read(bySourceKey(), values(keys), places, locking);
  }

  @Override
  public Optional<List<RowImage>> readIfFew(Collection<Key> keys, int[] places, int most) {
    int[] all = withVersion(places);
    List<@Nullable Object[]> rows =
        dialect.call(
            () ->
                statements.select(
                    bySourceKey(), fields(all), values(keys), Locking.NONE, most + 1));
    return rows.size() > most ? Optional.empty() : Optional.of(images(rows, all));
  }

  private Relation bySourceKey() {
    return new Relation(relation.name(), fields(layout.key()), relation.index());
  }

  private static List<@Nullable Object[]> values(Collection<Key> keys) {
    List<@Nullable Object[]> values = new ArrayList<>(keys.size());
    keys.forEach(key -> values.add(key.values()));
    return values;
  }

  private List<RowImage> read(
      Relation by, List<@Nullable Object[]> keys, int[] places, Locking locking) {
    if (keys.isEmpty()) {
      return List.of();
    }
    lanes.checkRead();
    int[] all = withVersion(places);
    return images(dialect.call(() -> statements.select(by, fields(all), keys, locking)), all);
  }

  @Override
  public List<RowImage> readByRowKey(List<@Nullable Object[]> rowKeys, int... places) {
    return read(relation, rowKeys, places, Locking.NONE);
  }

  @Override
  public List<RowImage> readByHash(List<@Nullable Object[]> hashes, int[] places) {
    return read(
        new Relation(relation.name(), fields(layout.place(OwnColumn.HASH)), ""),
        hashes,
        places,
        Locking.NONE);
  }

  @Override
  public void scan(int[] places, Consumer<List<RowImage>> reader) {
    List<RowImage> page = page(places, null, PAGE);
    while (page.size() == PAGE) {
      @Nullable Object[] last = TableLayout.pick(page.get(PAGE - 1).cells(), layout.rowKey());
      reader.accept(page);
      page = page(places, last, PAGE);
    }
    reader.accept(page);
  }

  @Override
  public boolean isEmpty() {
    return page(new int[0], null, 1).isEmpty();
  }

  @Override
  public List<RowImage> page(int[] places, @Nullable Object @Nullable [] after, int most) {
    int[] all = withVersion(places);
    return images(dialect.call(() -> statements.scan(relation, fields(all), after, most)), all);
  }

  @Override
  public RowSearch search() {
    return new JdbcRowSearch(sql);
  }

  @Override
  public VersionIndex versions() {
    return new JdbcVersionIndex(sql);
  }

  @Override
  public boolean cascadesKeyChanges() {
    return relations.fromChildren().stream().anyMatch(ForeignKey::passesOnUpdates);
  }

  @Override
  public boolean refersToItself() {
    return relations.fromChildren().stream().anyMatch(key -> key.child().equals(key.parent()));
  }

  @Override
  public void changeKey(Key from, Key to) {
    sql.execute(
        "UPDATE %s SET %s WHERE %s"
            .formatted(
                sql.table(),
                sql.equalities(layout.key(), to.values(), ", "),
                sql.matches(layout.key(), from)));
  }

  private int[] withVersion(int[] places) {
    return TableLayout.both(TableLayout.both(layout.rowKey(), places), layout.position());
  }

  private List<RowImage> images(List<@Nullable Object[]> rows, int[] places) {
    List<RowImage> images = new ArrayList<>(rows.size());
    for (@Nullable Object[] row : rows) {
      @Nullable Object[] cells = layout.spread(row, places);
      RowVersion version = StoredVersions.decode(cells[layout.position()]);
      cells[layout.position()] = Cells.UNTOUCHED;
      images.add(new RowImage(cells, version));
    }
    return images;
  }

  @Override
  public void insert(List<RowImage> rows) {
    forEachGroup(
        lanes.dealNew(table().id(), rows, this::keyOf),
        false,
        (lane, group) -> lane.insert(relation, fields(group.places()), group.values()));
  }

  @Override
  public void upsert(List<RowImage> rows) {
    forEachGroup(
        lanes.deal(table().id(), rows, this::keyOf),
        true,
        (lane, group) ->
            lane.upsert(
                relation, fields(group.places()), group.values(), fields(group.keptIfNull())));
  }

  @Override
  public IntSupplier upsertCounting(List<RowImage> rows) {
    List<IntSupplier> counts = new ArrayList<>();
    forEachGroup(
        lanes.deal(table().id(), rows, this::keyOf),
        true,
        (lane, group) ->
            counts.add(
                lane.upsertCounting(
                    relation, fields(group.places()), group.values(), fields(group.keptIfNull()))));
    return UpdateCounts.sum(counts);
  }

  private interface GroupWriter {
    void write(Statements lane, RowGroup group) throws SQLException;
  }

  private void forEachGroup(
      Map<Statements, List<RowImage>> dealt, boolean updates, GroupWriter writer) {
    dealt.forEach(
        (lane, rows) -> {
          for (RowGroup group : RowGroup.of(layout, rows, updates)) {
            dialect.run(() -> writer.write(lane, group));
          }
        });
  }

  private Key keyOf(RowImage row) {
    return layout.keyOf(row.cells());
  }

  @Override
  public void delete(List<RowImage> rows) {
    List<@Nullable Object[]> keys = new ArrayList<>(rows.size());
    rows.forEach(row -> keys.add(TableLayout.pick(row.cells(), layout.rowKey())));
    deleteKeys(keys);
  }

  @Override
  public IntSupplier deleteKeys(List<@Nullable Object[]> rowKeys) {
    if (rowKeys.isEmpty()) {
      return () -> 0;
    }
    relations.checkDelete(rowKeys);
    List<IntSupplier> counts = new ArrayList<>();
    lanes
        .deal(table().id(), rowKeys, Key::new)
        .forEach((lane, keys) -> counts.add(dialect.call(() -> lane.delete(relation, keys))));
    return UpdateCounts.sum(counts);
  }

  @Override
  public void deleteAll() {
    deleteWhere(alias -> "TRUE");
  }

  @Override
  public void deleteForeign() {
    deleteWhere(alias -> alias + "." + sql.column(OwnColumn.POSITION) + " IS NULL");
  }

  /** TRUNCATE would commit in MySQL, and lock readers out in PostgreSQL. */
  private void deleteWhere(UnaryOperator<String> chosen) {
    relations.checkDelete(chosen);
    sql.execute("DELETE FROM " + sql.table() + " WHERE " + chosen.apply(sql.table()));
  }

  @Override
  public Map<String, byte[]> readMarkers(
      MarkerKind kind, Collection<String> names, Locking locking) {
    if (names.isEmpty()) {
      return new HashMap<>();
    }
    lanes.checkRead();
    return dialect.call(() -> markers.read(table().id(), kind, names, locking));
  }

  @Override
  public void addMarkers(MarkerKind kind, Map<String, byte[]> added) {
    dialect.run(() -> markers.add(table().id(), kind, added));
  }

  @Override
  public void putMarkers(MarkerKind kind, Map<String, byte[]> changed) {
    dialect.run(() -> markers.put(table().id(), kind, changed));
  }

  @Override
  public void appendToMarkers(MarkerKind kind, Map<String, byte[]> more) {
    dialect.run(() -> markers.append(table().id(), kind, more));
  }

  @Override
  public void removeMarkers() {
    dialect.run(() -> markers.removeExpiring(table().id()));
  }

  @Override
  public void removeMarkers(MarkerKind kind, Collection<String> names) {
    dialect.run(() -> markers.remove(table().id(), kind, names));
  }

  @Override
  public void removeMarkersIf(MarkerKind kind, Predicate<byte[]> chosen) {
    dialect.run(() -> markers.removeIf(table().id(), kind, chosen));
  }

  private List<Field> fields(int... places) {
    Field[] fields = new Field[places.length];
    Arrays.setAll(fields, i -> allFields.get(places[i]));
    return List.of(fields);
  }
}
