package io.tailrace.sql;

import io.tailrace.engine.DestinationException;
import io.tailrace.engine.DestinationException.Fault;
import io.tailrace.schema.TableLayout;
import io.tailrace.sql.dialect.ForeignKey;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One table's foreign keys, and the guard that keeps its deletes from cascading. */
record TableRelations(TableSql sql) {
  /** A layout is replaced whenever its table is described again, and its entry goes with it. */
  private static final Map<TableLayout, List<ForeignKey>> KNOWN =
      Collections.synchronizedMap(new WeakHashMap<>());

  private List<ForeignKey> all() {
    List<ForeignKey> keys = KNOWN.get(sql.layout());
    if (keys == null) {
      keys = sql.call(() -> sql.rowSql().foreignKeys(sql.layout().table().name()));
      KNOWN.put(sql.layout(), keys);
    }
    return keys;
  }

  List<ForeignKey> toParents() {
    return all().stream().filter(key -> key.child().equals(sql.table())).toList();
  }

  List<ForeignKey> fromChildren() {
    return all().stream().filter(key -> key.parent().equals(sql.table())).toList();
  }

  /**
   * Refuses a delete that the database would pass on to other rows. The source may still have
   * those, and only their own changes can tell.
   *
   * @param chosen gives the condition for the rows to delete, under an alias
   */
  void checkDelete(UnaryOperator<String> chosen) {
    List<ForeignKey> guarded = guarded();
    if (!guarded.isEmpty()) {
      // No other transaction can give a locked row a child.
      sql.count(
          "SELECT 1 AS one FROM " + sql.table() + " p WHERE " + chosen.apply("p") + " FOR UPDATE");
    }
    for (ForeignKey key : guarded) {
      String join =
          IntStream.range(0, key.columns().size())
              .mapToObj(
                  i ->
                      "c."
                          + sql.quote(key.columns().get(i))
                          + " = p."
                          + sql.quote(key.parentColumns().get(i)))
              .collect(Collectors.joining(" AND "));
      String stays = key.child().equals(key.parent()) ? " AND NOT (" + chosen.apply("c") + ")" : "";
      String children =
          "SELECT 1 FROM %s p JOIN %s c ON %s WHERE %s%s LIMIT 1"
              .formatted(key.parent(), key.child(), join, chosen.apply("p"), stays);
      if (!sql.query(children, row -> true).isEmpty()) {
        throw new DestinationException(
            Fault.CONSTRAINT,
            "rows of %s still refer to the row, and their foreign key would delete or change them"
                .formatted(key.child()));
      }
    }
  }

  void checkDelete(List<@Nullable Object[]> rowKeys) {
    if (!guarded().isEmpty()) {
      for (List<@Nullable Object[]> chunk : TableSql.chunks(rowKeys, 2000)) {
        checkDelete(alias -> sql.isIn(alias, sql.layout().rowKey(), chunk));
      }
    }
  }

  /** A table that someone added beside one of ours holds no source's rows, so it may cascade. */
  private List<ForeignKey> guarded() {
    return fromChildren().stream()
        .filter(
            key -> key.passesOnDeletes() && (sql.layout().table().adopted() || key.leadsFurther()))
        .toList();
  }
}
