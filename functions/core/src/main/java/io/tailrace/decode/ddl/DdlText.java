package io.tailrace.decode.ddl;

import io.tailrace.model.SourceTable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What can be read from MySQL's DDL even if the parser does not know all of the statement. */
final class DdlText {
  static final String NAME = "(?:`(?:[^`]|``)++`|\"(?:[^\"]|\"\")++\"|[\\w$\\P{ASCII}]++)";

  /** A table's name, which may follow its database's. */
  static final String TABLE = "(?:(?<schema>%1$s)\\s*\\.\\s*)?(?<table>%1$s)".formatted(NAME);

  /** A string or a name in quotes, in which nothing is a keyword or a comment. */
  static final String QUOTED = "'(?:[^'\\\\]|\\\\.)*+'?|\"(?:[^\"\\\\]|\\\\.)*+\"?|`[^`]*+`?";

  /**
   * Of a versioned comment only the marks go, for the server ran its text: had it skipped the text,
   * it would have logged a plain comment. Debezium drops a closing mark that ends the statement.
   */
  private static final Pattern COMMENT = comments("!");

  /** MariaDB also runs comments of its own, which are plain ones to MySQL. */
  private static final Pattern MARIADB_COMMENT = comments("M?!");

  private DdlText() {}

  private static Pattern comments(String versioned) {
    return Pattern.compile(
        "(?s)(%s)|/\\*%s\\d*|\\*/|/\\*.*?(?:\\*/|$)|(?:#|--(?=\\s))[^\\n]*"
            .formatted(QUOTED, versioned));
  }

  static String withoutComments(String ddl, boolean mariaDb) {
    return (mariaDb ? MARIADB_COMMENT : COMMENT)
        .matcher(ddl)
        .replaceAll(found -> found.group(1) == null ? " " : "$1")
        .strip();
  }

  /** The table that {@link #TABLE} has matched. It is beside another unless it says otherwise. */
  static SourceTable table(Matcher found, SourceTable neighbour) {
    String schema = found.group("schema");
    return new SourceTable(
        neighbour.server(),
        "",
        schema == null ? neighbour.schema() : unquoted(schema),
        unquoted(found.group("table")));
  }

  static String unquoted(String name) {
    return name.matches("(?s)`.+`|\".+\"")
        ? name.substring(1, name.length() - 1)
            .replace(name.substring(0, 1).repeat(2), name.substring(0, 1))
        : name;
  }
}
