package io.tailrace.sql;

import io.tailrace.model.OwnColumn;
import io.tailrace.schema.Key;
import io.tailrace.schema.TableColumn;
import io.tailrace.schema.TableLayout;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.RowSql;
import io.tailrace.sql.dialect.Sender;
import io.tailrace.sql.dialect.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Composes and runs SQL about one table's rows, in words that every database shares. */
record TableSql(Session session, TableLayout layout) {
  /** Statements of this many parts are still quick to plan. */
  private static final int MOST_PARTS = 200;

  RowSql rowSql() {
    return session.dialect().rowSql();
  }

  String table() {
    return rowSql().table(layout.table().name());
  }

  String quote(String name) {
    return session.statements().quote(name);
  }

  String column(int place) {
    return quote(layout.table().columns().get(place).name());
  }

  String column(OwnColumn own) {
    return column(layout.place(own));
  }

  /** The places of the columns with these names in the database, with -1 for an unknown one. */
  int[] places(List<String> names) {
    List<String> all = layout.table().columns().stream().map(TableColumn::name).toList();
    return names.stream().mapToInt(all::indexOf).toArray();
  }

  String literal(int place, @Nullable Object value) {
    return rowSql().literal(value, Field.of(layout.table().columns().get(place)));
  }

  /** Each column with its value, as in a SET clause or, joined by AND, in a condition. */
  String equalities(int[] places, @Nullable Object[] values, String separator) {
    return IntStream.range(0, places.length)
        .mapToObj(i -> column(places[i]) + " = " + literal(places[i], values[i]))
        .collect(Collectors.joining(separator));
  }

  String matches(int[] places, Key values) {
    return equalities(places, values.values(), " AND ");
  }

  /** The condition that a row under this alias has one of these values. */
  String isIn(String alias, int[] places, List<@Nullable Object[]> rows) {
    List<String> literals = new ArrayList<>();
    for (@Nullable Object[] row : rows) {
      literals.add(
          tuple(IntStream.range(0, places.length).mapToObj(i -> literal(places[i], row[i]))));
    }
    return tuple(IntStream.of(places).mapToObj(place -> alias + "." + column(place)))
        + " IN "
        + rowSql().rowList(literals);
  }

  private static String tuple(Stream<String> parts) {
    return parts.collect(Collectors.joining(", ", "(", ")"));
  }

  static <T> List<List<T>> chunks(List<T> items, int most) {
    List<List<T>> chunks = new ArrayList<>();
    for (int from = 0; from < items.size(); from += most) {
      chunks.add(items.subList(from, Math.min(items.size(), from + most)));
    }
    return chunks;
  }

  /** Like every call here, it comes after the writes that are queued. */
  <T> T call(Sql.Call<T> call) {
    session.dialect().run(session.statements()::flush);
    return session.dialect().call(call);
  }

  <T> List<T> query(String query, Sql.Reader<T> reader) {
    return call(() -> session.sql().query(query, reader));
  }

  /** How many rows a query has. */
  long count(String query) {
    return query("SELECT count(*) FROM (" + query + ") counted", row -> row.getLong(1)).get(0);
  }

  /** The text of each query's one value, or null if it has no row, in few round trips. */
  List<@Nullable String> values(List<String> queries) {
    List<@Nullable String> values = new ArrayList<>();
    for (List<String> chunk : chunks(queries, MOST_PARTS)) {
      query(
          "SELECT " + Sql.list(chunk, query -> "(" + query + ")"),
          row -> {
            for (int i = 1; i <= chunk.size(); i++) {
              values.add(row.getString(i));
            }
            return values;
          });
    }
    return values;
  }

  void run(Sender.Exchange action) {
    session.dialect().run(session.statements()::flush);
    session.dialect().run(action);
  }

  void execute(String statement) {
    run(() -> session.sql().execute(statement));
  }
}
