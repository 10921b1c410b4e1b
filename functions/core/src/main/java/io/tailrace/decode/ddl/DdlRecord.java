package io.tailrace.decode.ddl;

import com.alibaba.druid.sql.ast.SQLName;
import com.alibaba.druid.sql.ast.SQLStatement;
import com.alibaba.druid.sql.ast.expr.SQLPropertyExpr;
import com.alibaba.druid.sql.ast.statement.SQLAlterTableStatement;
import com.alibaba.druid.sql.ast.statement.SQLCreateIndexStatement;
import com.alibaba.druid.sql.ast.statement.SQLDropIndexStatement;
import com.alibaba.druid.sql.dialect.mysql.ast.statement.MySqlRenameTableStatement;
import com.alibaba.druid.sql.dialect.mysql.parser.MySqlStatementParser;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.Cascade;
import io.tailrace.model.Digest;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Position;
import io.tailrace.model.SchemaChange;
import io.tailrace.model.SourceTable;
import io.tailrace.model.TableChange;
import io.tailrace.model.TableChange.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One record of Debezium's schema-change topic. */
public final class DdlRecord {
  static final String NOT_UNDERSTOOD =
      "The source ran DDL on the table that Tailrace cannot follow.";
  private static final String MARIADB_ONLY =
      "The source's DDL has a part that only MariaDB runs, and does not show which server it is from.";
  private static final SchemaChange NOTHING = new SchemaChange(List.of(), List.of(), List.of());
  private static final int LONGEST_DDL = 1 << 20;

  private static final Pattern RENAME = Pattern.compile("(?i)^rename\\s+tables?\\b");
  private static final Pattern CREATE =
      Pattern.compile("(?i)create\\s+(?:or\\s+replace\\s+)?table\\b(?!\\s+if\\s+not\\s+exists\\b)");
  private static final Pattern RENAMING_ALTER =
      Pattern.compile(
          "(?is)alter\\s+(?:(?:online|ignore)\\s+){0,2}table\\b\\s*(?:if\\s+exists\\s*)?"
              + DdlText.TABLE
              + ".*\\brename\\b");
  private static final Pattern DROP_SCHEMA = Pattern.compile("(?i)drop\\s+(?:database|schema)\\b");
  private static final Pattern DROP_KEY =
      Pattern.compile("(?i)drop\\s+index\\s*[`\"]primary[`\"]\\s*on\\s*" + DdlText.TABLE);

  /** A table's id, in which each part may be quoted. */
  private static final Pattern ID_PART = Pattern.compile("\"((?:[^\"]|\"\")*+)\"|([^.,\"]+)");

  private final Fields value;
  private final Fields source;
  private final String ddl;
  private final Position position;
  private final boolean typed;
  private final boolean mayHaveRunMore;

  /** It is typed if its connector sends schemas with its records. */
  public DdlRecord(Fields value, Position position, boolean typed) {
    this.value = value;
    this.position = position;
    this.typed = typed;
    source = value.section("source");
    // MySQL's connector also reads MariaDB, and then only the form of a GTID tells them apart.
    String gtid = source.text("gtid");
    boolean mariaDb =
        source.text("connector").equals("mariadb") || (!gtid.isEmpty() && !gtid.contains(":"));
    String ran = DdlText.withoutComments(value.text("ddl"), mariaDb);
    mayHaveRunMore =
        gtid.isEmpty() && !ran.equals(DdlText.withoutComments(value.text("ddl"), true));
    // The parser knows only one of the two spellings.
    ddl = RENAME.matcher(ran).replaceFirst("RENAME TABLE");
  }

  /** What it did. Only MySQL's and MariaDB's DDL text is read, so another's ALTER is a doubt. */
  public SchemaChange read(boolean mySql) {
    List<TableChange> changes = new ArrayList<>();
    List<Cascade> cascades = new ArrayList<>();
    List<String> dropped = new ArrayList<>();
    for (Object each : JsonValues.items(value.value("tableChanges"))) {
      if (each instanceof Fields entry) {
        SchemaChange change = read(entry, mySql);
        changes.addAll(change.tables());
        cascades.addAll(change.cascades());
        dropped.addAll(change.droppedConstraints());
      }
    }
    if (mySql && changes.isEmpty() && RENAME.matcher(ddl).find()) {
      // A name that a statement uses only in passing is not among its table changes.
      changes.addAll(renames(null));
    }
    Matcher dropKey = DROP_KEY.matcher(ddl);
    if (mySql && changes.isEmpty() && dropKey.lookingAt()) {
      // Debezium takes the key for any index, and names no table.
      changes.add(change(table(dropKey), Kind.ALTERED, null).doubted(AlterClauses.CHANGED_KEY));
    }
    if (mySql && !isSnapshot() && DROP_SCHEMA.matcher(ddl).lookingAt()) {
      changes.add(change(currentSchema(), Kind.SCHEMA_DROPPED, null));
    }
    return new SchemaChange(changes, cascades, dropped);
  }

  private boolean isSnapshot() {
    Object flag = source.value("snapshot");
    return flag != null && !flag.toString().equals("false");
  }

  private SourceTable currentSchema() {
    return new SourceTable(source.text("name"), "", value.text("databaseName"), "");
  }

  private SchemaChange read(Fields entry, boolean mySql) {
    SourceTable table = named(entry.text("id"));
    DescribedTable after =
        new DescribedTable(
            entry.section("table"),
            new GeneratedColumns(mySql ? ddl : "", DdlRecord::parse),
            typed);
    boolean snapshot = isSnapshot();
    return switch (entry.text("type")) {
      case "CREATE" -> created(table, after, snapshot, mySql);
      case "ALTER" -> snapshot ? NOTHING : mySql ? altered(table, after) : notUnderstood(table);
      // A snapshot begins by dropping every table from the connector's own memory.
      case "DROP" -> snapshot ? NOTHING : only(change(table, Kind.DROPPED, null));
      default -> NOTHING;
    };
  }

  private SchemaChange created(
      SourceTable table, DescribedTable after, boolean snapshot, boolean mySql) {
    // SQL Server and Db2 also say CREATE when a table that has rows begins to be captured.
    Kind kind = snapshot || !mySql ? Kind.DESCRIBED : Kind.CREATED;
    if (kind == Kind.CREATED && !CREATE.matcher(ddl).lookingAt()) {
      kind = Kind.CREATED_IF_ABSENT;
    }
    return new SchemaChange(
        List.of(change(table, kind, null).with(after.asAdded())),
        mySql ? cascades(table) : List.of(),
        List.of());
  }

  List<Cascade> cascades(SourceTable child) {
    return ForeignKeys.cascades(child, ddl);
  }

  /** The record names the table as it is afterwards, so only the text has a former name. */
  private SchemaChange altered(SourceTable table, DescribedTable after) {
    SQLStatement statement = parse(ddl).orElse(null);
    if (statement instanceof SQLAlterTableStatement alter) {
      return new AlterClauses(this, spelledAs(table, table(alter.getName())), after).read(alter);
    } else if (statement instanceof MySqlRenameTableStatement) {
      return new SchemaChange(renames(table), List.of(), List.of());
    }
    boolean indexOnly =
        statement instanceof SQLCreateIndexStatement || statement instanceof SQLDropIndexStatement;
    return indexOnly ? NOTHING : unparsed(table);
  }

  /** Even so, its first words show whether it renamed the table. */
  private SchemaChange unparsed(SourceTable table) {
    Matcher alter = RENAMING_ALTER.matcher(ddl);
    SourceTable former = alter.lookingAt() ? spelledAs(table, table(alter)) : table;
    List<TableChange> changes = new ArrayList<>(notUnderstood(former).tables());
    if (!former.equals(table)) {
      changes.add(change(former, Kind.RENAMED_TO, table));
    }
    return new SchemaChange(changes, cascades(table), List.of());
  }

  /** The parts of a RENAME TABLE, or only the one that ends in a given table. */
  private List<TableChange> renames(@Nullable SourceTable only) {
    List<TableChange> changes = new ArrayList<>();
    if (parse(ddl).orElse(null) instanceof MySqlRenameTableStatement rename) {
      for (MySqlRenameTableStatement.Item item : rename.getItems()) {
        SourceTable name =
            only == null ? table(item.getTo()) : spelledAs(only, table(item.getTo()));
        if (only == null || name.equals(only)) {
          changes.add(change(table(item.getName()), Kind.RENAMED_TO, name));
        }
      }
    }
    return changes;
  }

  /** A server may keep its tables' names in lower case, however a statement spells them. */
  private static SourceTable spelledAs(SourceTable known, SourceTable written) {
    return known.toString().equalsIgnoreCase(written.toString()) ? known : written;
  }

  private static Optional<SQLStatement> parse(String ddl) {
    try {
      List<SQLStatement> statements =
          ddl.length() > LONGEST_DDL
              ? List.of()
              : new MySqlStatementParser(ddl).parseStatementList();
      return statements.size() == 1 ? Optional.of(statements.get(0)) : Optional.empty();
    } catch (RuntimeException | StackOverflowError unparsable) {
      return Optional.empty();
    }
  }

  private SchemaChange notUnderstood(SourceTable table) {
    return only(change(table, Kind.ALTERED, null).doubted(NOT_UNDERSTOOD));
  }

  private static SchemaChange only(TableChange change) {
    return new SchemaChange(List.of(change), List.of(), List.of());
  }

  TableChange change(SourceTable table, Kind kind, @Nullable SourceTable other) {
    Digest id =
        new Digest()
            .add(table.toString())
            .add(kind.name())
            .add(String.valueOf(other))
            .add(value.text("ddl"));
    Position.Log log = position.log();
    id.add(log == null ? position.time() : log.major()).add(log == null ? 0 : log.minor());
    id.add(kind == Kind.DESCRIBED ? 0 : position.time());
    String doubt = kind == Kind.ALTERED && mayHaveRunMore ? MARIADB_ONLY : "";
    return new TableChange(id.number(), table, position, kind, other, List.of(), doubt);
  }

  private SourceTable named(String id) {
    List<String> parts =
        ID_PART
            .matcher(id)
            .results()
            .map(
                part -> part.group(1) == null ? part.group(2) : part.group(1).replace("\"\"", "\""))
            .toList();
    int last = parts.size() - 1;
    if (last < 1) {
      throw new InvalidValue("it is a schema change that does not name its table");
    }
    return new SourceTable(
        source.text("name"), last == 2 ? parts.get(0) : "", parts.get(last - 1), parts.get(last));
  }

  /** The table that a name in the statement stands for. */
  SourceTable table(SQLName name) {
    String schema =
        name instanceof SQLPropertyExpr qualified
            ? DdlText.unquoted(qualified.getOwnerName())
            : value.text("databaseName");
    return new SourceTable(source.text("name"), "", schema, name(name));
  }

  private SourceTable table(Matcher name) {
    return DdlText.table(name, currentSchema());
  }

  static String name(SQLName name) {
    return DdlText.unquoted(name.getSimpleName());
  }
}
