package io.tailrace.rules;

import io.tailrace.model.ColumnType;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.SourceTable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code tables}. Columns go by their source names throughout.
 *
 * @param key null when the rule is silent, and empty when it declares the table keyless
 * @param columns the declared types, in the order written
 * @param routes where rows go; the first whose condition holds takes the row
 * @param origin the template of the value that tells merged sources apart
 * @param changeLog the template of a change log's name, kept beside the table
 * @param indexes the columns of each index that the destination table is to have
 */
public record TableRule(
    String source,
    boolean excluded,
    List<Route> routes,
    @Nullable List<String> key,
    Map<String, ColumnType> columns,
    ColumnRules columnRules,
    @Nullable String origin,
    Mode mode,
    @Nullable String changeLog,
    List<String> ignoredUpdates,
    Documents documents,
    DmsOptions dms,
    List<List<String>> indexes) {

  /** MySQL's limit. */
  public static final int MOST_INDEXED_COLUMNS = 16;

  public static final TableRule NONE =
      new TableRule(
          "*",
          false,
          List.of(new Route(null, Condition.ALWAYS)),
          null,
          Map.of(),
          ColumnRules.NONE,
          null,
          Mode.MIRROR,
          null,
          List.of(),
          Documents.DOCUMENT,
          DmsOptions.NONE,
          List.of());

  /** What a destination table keeps. */
  public enum Mode {
    MIRROR,
    SOFT_DELETE,
    CHANGE_LOG,
    HISTORY;

    /** As the rules spell it. */
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** How a MongoDB document becomes a row. */
  public enum Documents {
    DOCUMENT,
    TABLE
  }

  /** A table for the rows that meet a condition. Without a name, it takes the source's own. */
  public record Route(@Nullable String destination, Condition where) {}

  /** The name under which a source column's present value reaches the rule's tables. */
  public String routedName(String column) {
    if (column.startsWith(OwnColumn.PREFIX)) {
      return column;
    }
    String name = columnRules.renamed(column);
    return mode == Mode.CHANGE_LOG ? ChangeLogRows.AFTER + name : name;
  }

  /** Whether {@code indexes} may name a column of this type. */
  public static boolean canIndex(ColumnType type) {
    return switch (type.kind()) {
      case JSON, ARRAY, GEOMETRY -> false;
      default -> true;
    };
  }

  /** The columns that its conditions test. */
  public List<String> testedColumns() {
    return routes.stream()
        .flatMap(route -> route.where().tests().stream())
        .map(Condition.Test::column)
        .toList();
  }

  /** The pattern may name the table alone, or with its schema, database or server before it. */
  boolean matches(SourceTable table) {
    return matches(table, IOCase.SENSITIVE);
  }

  boolean matchesIgnoringCase(SourceTable table) {
    return matches(table, IOCase.INSENSITIVE);
  }

  private boolean matches(SourceTable table, IOCase letterCase) {
    String qualified = table.schema() + "." + table.name();
    String inDatabase = table.database().isEmpty() ? qualified : table.database() + "." + qualified;
    List<String> names =
        source.chars().filter(c -> c == '.').count() < 2
            ? List.of(source.contains(".") ? qualified : table.name())
            : List.of(
                qualified,
                inDatabase,
                table.server() + "." + qualified,
                table.server() + "." + inDatabase);
    return names.stream().anyMatch(name -> FilenameUtils.wildcardMatch(name, source, letterCase));
  }

  /** Whether both give a row the same form, and send it down the same routes. */
  public boolean treatsRowsLike(TableRule other) {
    return !excluded
        && !other.excluded
        && mode == other.mode
        && Objects.equals(key, other.key)
        && columns.equals(other.columns)
        && columnRules.equals(other.columnRules)
        && Objects.equals(origin, other.origin)
        && routes.stream()
            .map(Route::where)
            .toList()
            .equals(other.routes.stream().map(Route::where).toList());
  }

  /** Whether a column is kept and converted in the same way under both names. */
  boolean readsAlike(String one, String other) {
    Encodings encodings = columnRules.encodings();
    return columnRules.includes(one) == columnRules.includes(other)
        && Objects.equals(columns.get(one), columns.get(other))
        && encodings.epochUnit(one) == encodings.epochUnit(other);
  }

  TableRule with(ColumnRules others) {
    return copy(source, excluded, others);
  }

  /**
   * This rule, hiding the values that a pattern does too. It then goes by the pattern's source,
   * since the table need not have every column that a pattern hides.
   */
  TableRule alsoHiding(TableRule pattern) {
    // A column that the pattern renames to a hidden name is hidden too, and keeps its name here.
    TableRule hiding = new RenamedRule(pattern.columnRules.renames()).backwards().hiding(pattern);
    ColumnRules both = columnRules.alsoHiding(hiding.columnRules);
    return excluded || both.equals(columnRules) ? this : copy(pattern.source, false, both);
  }

  TableRule asExcluded() {
    return copy(source, true, columnRules);
  }

  private TableRule copy(String source, boolean excluded, ColumnRules columnRules) {
    return new TableRule(
        source,
        excluded,
        routes,
        key,
        columns,
        columnRules,
        origin,
        mode,
        changeLog,
        ignoredUpdates,
        documents,
        dms,
        indexes);
  }

  /** The last two parts of {@code source}. */
  SourceTable namedTable() {
    String[] parts = source.split("\\.", -1);
    return SourceTable.of(parts.length > 1 ? parts[parts.length - 2] : "", parts[parts.length - 1]);
  }

  /** Whether it spells out a table's name, and does not only take it in with a pattern. */
  public boolean namesTable() {
    return !HiddenName.hasWildcard(namedTable().name());
  }

  /** Whether it keeps some columns' values out, or the whole table. */
  boolean hidesAnything() {
    return excluded || columnRules.hidesValues();
  }

  /** Whether it keeps values out without naming their columns. */
  boolean hidesUnnamed() {
    return excluded || columnRules.included() != null;
  }

  /** Whether {@code source} may be a slip for this table, or a file be named after it. */
  boolean resembles(SourceTable table) {
    String name = namedTable().name();
    if (!namesTable()) {
      return FilenameUtils.wildcardMatch(table.name(), name, IOCase.INSENSITIVE)
          && (table.schema().isEmpty() || Spelling.isNear(namedTable().schema(), table.schema()));
    }
    return Spelling.isNear(name, table.name())
        || (table.server().isEmpty() && Spelling.contains(table.toString(), name));
  }

  /** Fills in {@code {server}}, {@code {database}}, {@code {schema}} and {@code {table}}. */
  public static String expand(String template, SourceTable table) {
    return template
        .replace("{server}", table.server())
        .replace("{database}", table.database().isEmpty() ? table.schema() : table.database())
        .replace("{schema}", table.schema())
        .replace("{table}", table.name());
  }
}
