package io.tailrace.sql.mysql;

import static io.tailrace.sql.mysql.MySqlServer.quote;

import io.tailrace.schema.TableColumn;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What follows the name in the server's declaration of a column. A statement that changes the type
 * replaces the whole definition, so it must restate what the user has put here.
 */
record MySqlAttributes(String text) {
  /** It goes by words, since each step takes room on the stack. */
  private static final String OUTSIDE_QUOTES = "(?: |[^' ]++|'(?:[^'\\\\]|\\\\.)*+')*?";

  private static final String INVISIBLE = " (?:/\\*!\\d+ )?INVISIBLE\\b";
  private static final Pattern HIDDEN = Pattern.compile(OUTSIDE_QUOTES + INVISIBLE);
  private static final Pattern COMMENT =
      Pattern.compile(OUTSIDE_QUOTES + "( COMMENT (?:'[^']*+')++)");
  private static final Pattern DEFAULT =
      Pattern.compile(
          "%s DEFAULT (%<s)(?: ON UPDATE | COMMENT '| CHECK \\(| /\\*|%s|$)"
              .formatted(OUTSIDE_QUOTES, INVISIBLE));

  /** Takes the lines of the table's {@code SHOW CREATE TABLE}. */
  static MySqlAttributes of(TableColumn column, List<String> declarations) {
    String name = quote(column.name()) + " ";
    return new MySqlAttributes(
        declarations.stream()
            .filter(line -> line.startsWith(name))
            .map(line -> line.substring(name.length()))
            .findFirst()
            .orElse(""));
  }

  /** All that follows the type, with a space before it. */
  String afterType(TableColumn column) {
    String type = column.stored() == null ? "" : column.stored().sqlType();
    String all = text.startsWith(type) ? text.substring(type.length()) : "";
    return column.acceptsNull() ? all.replaceFirst("^([^']*?) NOT NULL", "$1 NULL") : all;
  }

  /** The clauses that say nothing of values, each with a space before it. */
  String suitingAnyType() {
    return (HIDDEN.matcher(text).lookingAt() ? " INVISIBLE" : "") + find(COMMENT).orElse("");
  }

  /** A literal or an expression. */
  Optional<String> defaultValue() {
    return find(DEFAULT).filter(value -> !value.equals("NULL"));
  }

  private Optional<String> find(Pattern pattern) {
    Matcher clause = pattern.matcher(text);
    return clause.lookingAt() ? Optional.of(clause.group(1)) : Optional.empty();
  }
}
