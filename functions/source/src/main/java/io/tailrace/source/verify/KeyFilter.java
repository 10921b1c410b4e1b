package io.tailrace.source.verify;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.ValueParser;
import io.tailrace.source.Filter;
import io.tailrace.source.Flavor;
import io.tailrace.source.Selection;
import io.tailrace.source.SourceFailed;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds rows by the text of their keys, and reads the whole table where that would be unsure. */
final class KeyFilter {
  private static final Set<Kind> DATED = EnumSet.of(Kind.DATE, Kind.DATETIME, Kind.INSTANT);
  private static final Pattern ZERO_DATE = Pattern.compile("\\d{4}-(00|\\d\\d-00)");

  private KeyFilter() {}

  /**
   * Reads at least the rows with these keys.
   *
   * @param columns the key's columns under the database's own names
   * @param keys the text of each key, which is shorter than the columns if it is not known
   */
  static List<Sighting> read(
      Flavor flavor,
      List<Column> columns,
      List<List<@Nullable String>> keys,
      Function<Filter, List<Sighting>> reader) {
    List<List<Object>> tuples = new ArrayList<>();
    try {
      keys.forEach(key -> parse(key, columns, flavor).ifPresent(tuples::add));
      return tuples.isEmpty() ? List.of() : reader.apply(covering(columns, tuples, flavor));
    } catch (InvalidValue | SourceFailed keyIsForeignToThisSide) {
      return reader.apply(Filter.ALL);
    }
  }

  /** Where integers lie close together, their range is found much faster than their list. */
  private static Filter covering(List<Column> columns, List<List<Object>> keys, Flavor flavor) {
    List<String> names = flavor.quote(columns);
    if (columns.size() == 1 && columns.get(0).type().kind().isInteger()) {
      LongSummaryStatistics all =
          keys.stream().mapToLong(key -> (Long) key.get(0)).summaryStatistics();
      // Unsigned, since the distance may overflow.
      if (Long.compareUnsigned(all.getMax() - all.getMin(), 2L * keys.size()) < 0) {
        return Filter.of(names.get(0) + " BETWEEN ? AND ?", all.getMin(), all.getMax());
      }
    }
    return Filter.in(names, keys);
  }

  /** Empty for a key that this database cannot hold. */
  private static Optional<List<Object>> parse(
      List<@Nullable String> key, List<Column> columns, Flavor flavor) {
    List<Object> values = new ArrayList<>();
    for (Column column : columns) {
      String text = values.size() < key.size() ? key.get(values.size()) : null;
      if (text == null || !Selection.findsBy(column.type())) {
        throw new InvalidValue("it cannot be looked up");
      }
      boolean zeroDate =
          DATED.contains(column.type().kind()) && ZERO_DATE.matcher(text).lookingAt();
      if (zeroDate && !flavor.keepsZeroDates()) {
        return Optional.empty();
      }
      values.add(zeroDate ? text : ValueParser.parse(text, column.type()));
    }
    return Optional.of(values);
  }
}
