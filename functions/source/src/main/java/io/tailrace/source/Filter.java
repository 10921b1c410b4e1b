package io.tailrace.source;

import io.tailrace.model.Column;
import io.tailrace.model.ValueParser;
import io.tailrace.sql.dialect.Sql;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An SQL condition with its values, which are as a {@link Row} holds them. */
public record Filter(String sql, List<Object> values) {
  public static final Filter ALL = new Filter("TRUE", List.of());

  public static Filter of(String sql, Object... values) {
    return new Filter(sql, List.of(values));
  }

  /** The rows whose quoted columns hold one of these tuples, of which there is at least one. */
  public static Filter in(List<String> columns, Collection<List<Object>> tuples) {
    String tuple = "(" + Sql.list(columns, column -> "?") + ")";
    return new Filter(
        "(%s) IN (%s)"
            .formatted(
                String.join(", ", columns),
                String.join(", ", Collections.nCopies(tuples.size(), tuple))),
        tuples.stream().flatMap(List::stream).toList());
  }

  /**
   * The rows that sort after a stored place.
   *
   * @param place the text of each column in the last row that was read, or nothing for all rows
   */
  public static Filter after(Flavor flavor, List<Column> order, List<String> place) {
    // A place under another key says nothing, and starting over only repeats rows.
    if (place.size() != order.size()) {
      return ALL;
    }
    return after(
        flavor.quote(order),
        IntStream.range(0, order.size())
            .mapToObj(i -> ValueParser.parseStored(place.get(i), order.get(i).type()))
            .toList());
  }

  /** It is spelled out, or MySQL would use no index for it. */
  private static Filter after(List<String> columns, List<Object> tuple) {
    String first = columns.get(0);
    if (columns.size() == 1) {
      return of(first + " > ?", tuple.get(0));
    }
    Filter rest = after(columns.subList(1, columns.size()), tuple.subList(1, tuple.size()));
    return of(first + " >= ?", tuple.get(0)).and(of(first + " > ?", tuple.get(0)).join("OR", rest));
  }

  public Filter and(Filter other) {
    return join("AND", other);
  }

  private Filter join(String operator, Filter other) {
    return new Filter(
        "(%s) %s (%s)".formatted(sql, operator, other.sql),
        Stream.concat(values.stream(), other.values.stream()).toList());
  }
}
