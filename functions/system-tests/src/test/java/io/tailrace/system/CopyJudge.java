package io.tailrace.system;

import static java.util.stream.Collectors.toMap;

import io.tailrace.system.SqlClient.CatalogColumn;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Says how a table's copy differs from it. Columns that only the copy has are not judged. */
public final class CopyJudge {
  private static final JsonMapper JSON = new JsonMapper();
  private static final int ROWS_SHOWN = 3;
  private static final int CHARACTERS_SHOWN = 160;

  /** MySQL's boolean is a number too, and PostgreSQL has no integer as large as its largest. */
  private static final Map<String, TypeFamily> ALSO_RIGHT =
      Map.of("tinyint(1)", TypeFamily.INTEGER, "bigint unsigned", TypeFamily.DECIMAL);

  private final SqlClient source;
  private final SqlClient copy;

  public CopyJudge(SqlClient source, SqlClient copy) {
    this.source = source;
    this.copy = copy;
  }

  /** Empty when both have the same rows, each as many times. */
  public List<String> rowFaults(String table) throws SQLException {
    List<CatalogColumn> columns = source.columns(table);
    if (columns.isEmpty()) {
      throw new IllegalArgumentException("The source has no table " + table);
    }
    Map<String, CatalogColumn> copied = copiedColumns(table);
    if (copied.isEmpty()) {
      return List.of("there is no table " + table);
    }
    List<String> names = columns.stream().map(CatalogColumn::name).toList();
    if (!copied.keySet().containsAll(names)) {
      return List.of(
          table + " lacks " + names.stream().filter(name -> !copied.containsKey(name)).toList());
    }
    List<CatalogColumn> counterparts = names.stream().map(copied::get).toList();
    Map<List<Object>, Integer> surplus = new LinkedHashMap<>();
    for (List<String> row : source.rows(table, columns)) {
      surplus.merge(comparable(row, columns, columns), 1, Integer::sum);
    }
    for (List<String> row : copy.rows(table, counterparts)) {
      surplus.merge(comparable(row, counterparts, columns), -1, Integer::sum);
    }
    List<String> faults = new ArrayList<>();
    faults.addAll(describe(table + " lacks", surplus, 1));
    faults.addAll(describe(table + " should not have", surplus, -1));
    return faults;
  }

  /** Empty when the copy has the source's key, and a type of the right family for each column. */
  public List<String> shapeFaults(String table) throws SQLException {
    Map<String, CatalogColumn> copied = copiedColumns(table);
    List<String> faults = new ArrayList<>();
    for (CatalogColumn column : source.columns(table)) {
      CatalogColumn stored = copied.getOrDefault(column.name(), column);
      if (stored.family() != column.family() && stored.family() != ALSO_RIGHT.get(column.type())) {
        faults.add(
            "%s.%s is %s for %s".formatted(table, column.name(), stored.type(), column.type()));
      }
    }
    List<String> key = source.key(table);
    if (!copied.isEmpty() && !key.isEmpty() && !key.equals(copy.key(table))) {
      faults.add("%s has the key %s for %s".formatted(table, copy.key(table), key));
    }
    return faults;
  }

  private Map<String, CatalogColumn> copiedColumns(String table) throws SQLException {
    return copy.columns(table).stream().collect(toMap(CatalogColumn::name, column -> column));
  }

  private static List<Object> comparable(
      List<String> row, List<CatalogColumn> stored, List<CatalogColumn> original) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < row.size(); i++) {
      String text = row.get(i);
      values.add(text == null ? null : value(text, stored.get(i), original.get(i)));
    }
    return values;
  }

  private static Object value(String text, CatalogColumn stored, CatalogColumn original) {
    try {
      if (stored.family().isNumber()) {
        return "'" + new BigDecimal(text).stripTrailingZeros().toPlainString() + "'";
      }
      return switch (original.family()) {
        case JSON -> JSON.readTree(text);
        case DATE, TIMESTAMP -> time(text);
        default -> "'" + text + "'";
      };
    } catch (NumberFormatException | DateTimeParseException | JacksonException e) {
      // NaN, infinity, or a value from before a retype: equal only to the same text.
      return "'" + text + "'";
    }
  }

  private static LocalDateTime time(String text) {
    String local = text.replace(' ', 'T').replaceFirst("(Z|\\+00(:00)?)$", "");
    return LocalDateTime.parse(local.contains("T") ? local : local + "T00:00");
  }

  private static List<String> describe(String what, Map<List<Object>, Integer> surplus, int sign) {
    List<String> rows =
        surplus.entrySet().stream()
            .filter(entry -> Integer.signum(entry.getValue()) == sign)
            .map(entry -> entry.getKey().toString())
            .map(row -> row.substring(0, Math.min(row.length(), CHARACTERS_SHOWN)))
            .toList();
    String sample = String.join(" ", rows.subList(0, Math.min(rows.size(), ROWS_SHOWN)));
    return rows.isEmpty()
        ? List.of()
        : List.of("%s %d row(s): %s".formatted(what, rows.size(), sample));
  }
}
