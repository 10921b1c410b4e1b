package io.tailrace.sql.mysql;

import static io.tailrace.sql.mysql.MySqlServer.quote;

import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.OwnColumn;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.sql.catalog.TableIndexes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Changes the type of columns whose values the server would convert wrongly. Generated columns hold
 * the right values, and keep up with concurrent writers until they take the old ones' places.
 */
final class MySqlColumnSwap {
  private static final String SPARE_COLUMN = OwnColumn.PREFIX + "widening";
  private static final Set<Kind> SPELLED_OUT = Set.of(Kind.TEXT, Kind.BYTES, Kind.INTERVAL);
  private static final Pattern INDEX =
      Pattern.compile("(?:PRIMARY |UNIQUE )?KEY (?<name>(?:`[^`]*`)*) ?(?<body>\\(.*)");

  /** A constraint of its own, or in MariaDB the end of a column's definition. */
  private static final Pattern CHECK =
      Pattern.compile(
          "(?:CONSTRAINT )?(?<name>(?:`[^`]*`)++)(?:[^']|'[^']*+')*? (?<body>CHECK \\(.*)");

  /** Long text is indexed by its start. This is longer than any number, time or bit string. */
  private static final String INDEXED_LENGTH = "(100)";

  private final MySqlTypes types;
  private final List<TableColumn> swapped = new ArrayList<>();
  private final List<String> adding = new ArrayList<>();
  private final List<String> swapping = new ArrayList<>();

  MySqlColumnSwap(MySqlTypes types) {
    this.types = types;
  }

  /** Removes what a swap that was cut short has left. */
  static Optional<String> dropLeftovers(Table table) {
    List<String> drops =
        table.columns().stream()
            .filter(column -> column.name().startsWith(SPARE_COLUMN) && column.stored() != null)
            .map(column -> "DROP COLUMN " + quote(column.name()))
            .toList();
    return drops.isEmpty() ? Optional.empty() : Optional.of(MySqlDdl.alter(table.name(), drops));
  }

  /** The text of a stored value, for the types whose own conversion gives something else. */
  static Optional<String> respelled(SchemaPlan.Widened change, String value) {
    ColumnType from = change.from().type();
    if (MySqlValues.isBitColumn(from)) {
      return Optional.of(MySqlValues.selection(value, from));
    } else if (!SPELLED_OUT.contains(change.to().type().kind())) {
      return Optional.empty();
    } else if (from.kind() == Kind.BOOLEAN) {
      // A user's tinyint(1) can hold other numbers too.
      return Optional.of("COALESCE(ELT(%s + 1, 'false', 'true'), %1$s)".formatted(value));
    } else if (change.from().maker() == TableColumn.Maker.USER) {
      return Optional.empty();
    }
    String text = "CAST(%s AS CHAR)".formatted(value);
    String unpadded = "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM %s))".formatted(text);
    if (from.kind() == Kind.INSTANT) {
      return Optional.of("CONCAT(%s, '+00')".formatted(from.precision() > 0 ? unpadded : text));
    }
    boolean padded =
        from.equals(ColumnType.DECIMAL)
            || ((from.kind() == Kind.TIME || from.kind() == Kind.DATETIME) && from.precision() > 0);
    return padded ? Optional.of(unpadded) : Optional.empty();
  }

  void add(TableColumn column, String value, String definition) {
    String name = quote(column.name());
    String spare = SPARE_COLUMN + swapped.size();
    swapped.add(column);
    adding.add("ADD COLUMN %s longtext AS (%s) STORED AFTER %s".formatted(spare, value, name));
    swapping.add("DROP COLUMN " + name);
    swapping.add("CHANGE " + spare + " " + definition);
  }

  boolean isEmpty() {
    return swapped.isEmpty();
  }

  /** Takes the lines of the table's {@code SHOW CREATE TABLE}. */
  List<String> statements(String table, List<String> declarations) {
    List<String> parts = new ArrayList<>(swapping);
    parts.addAll(restatedIndexes(declarations));
    parts.addAll(restatedChecks(declarations));
    return List.of(MySqlDdl.alter(table, adding), MySqlDdl.alter(table, parts));
  }

  /**
   * The server takes a dropped column out of each index, even out of the primary key. The rules'
   * indexes are left to their builder.
   */
  private List<String> restatedIndexes(List<String> declarations) {
    List<String> parts = new ArrayList<>();
    for (String declaration : declarations) {
      Matcher index = INDEX.matcher(declaration);
      if (!index.matches() || index.group("name").startsWith("`" + TableIndexes.PREFIX)) {
        continue;
      }
      String body = index.group("body");
      if (swapped.stream()
          .noneMatch(column -> index.group("body").contains(quote(column.name())))) {
        continue;
      }
      for (TableColumn column : swapped) {
        if (types.ddl(column.type()).startsWith("long")) {
          body = body.replace(quote(column.name()), quote(column.name()) + INDEXED_LENGTH);
        }
      }
      String name = index.group("name");
      parts.add(name.isEmpty() ? "DROP PRIMARY KEY" : "DROP INDEX " + name);
      parts.add("ADD " + declaration.substring(0, index.start("body")) + body);
    }
    return parts;
  }

  /** The server drops a check with its only column, and refuses to drop one of its several. */
  private List<String> restatedChecks(List<String> declarations) {
    List<String> names = swapped.stream().map(column -> quote(column.name())).toList();
    List<String> parts = new ArrayList<>();
    for (String declaration : declarations) {
      Matcher check = CHECK.matcher(declaration);
      if (!check.matches()) {
        continue;
      }
      boolean onColumn = !declaration.startsWith("CONSTRAINT");
      if (onColumn && names.contains(check.group("name"))) {
        parts.add("ADD " + check.group("body"));
      } else if (!onColumn && names.stream().anyMatch(check.group("body")::contains)) {
        parts.add("DROP CONSTRAINT " + check.group("name"));
        parts.add("ADD " + declaration);
      }
    }
    return parts;
  }
}
