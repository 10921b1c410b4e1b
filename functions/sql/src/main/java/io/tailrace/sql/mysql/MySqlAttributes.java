package io.tailrace.sql.mysql;

import static io.tailrace.sql.mysql.MySqlServer.quote;

import io.tailrace.schema.TableColumn;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What follows the type in the server's declaration of a column. A statement that changes the type
 * replaces the whole definition, so it must restate what the user has put here.
 */
record MySqlAttributes(String text) {
  private static final String OUTSIDE_QUOTES = "(?:[^']|'[^']*+')*? ";
  private static final Pattern COMMENT =
      Pattern.compile(OUTSIDE_QUOTES + "(COMMENT (?:'[^']*+')++)");
  private static final Pattern NUMBER_DEFAULT =
      Pattern.compile("[^']*? DEFAULT \\(?(?:_\\w+)?(b?'-?[\\d.]+'|-?[\\d.]+)\\)?(?: [A-Z/]|$)");

  /** Takes the lines of the table's {@code SHOW CREATE TABLE}. */
  static MySqlAttributes of(TableColumn column, List<String> declarations) {
    String type = column.stored() == null ? "" : column.stored().sqlType();
    String start = quote(column.name()) + " " + type;
    return new MySqlAttributes(
        declarations.stream()
            .filter(line -> line.startsWith(start))
            .map(line -> line.substring(start.length()))
            .findFirst()
            .orElse(""));
  }

  String acceptingNull() {
    return text.replaceFirst("^([^']*?) NOT NULL", "$1 NULL");
  }

  /** The clause with a space before it, or nothing. */
  String comment() {
    return find(COMMENT).map(clause -> " " + clause).orElse("");
  }

  /** The default, if it is a number or a bit string. Every wider type can take such a literal. */
  Optional<String> numberDefault() {
    return find(NUMBER_DEFAULT);
  }

  private Optional<String> find(Pattern pattern) {
    Matcher clause = pattern.matcher(text);
    return clause.lookingAt() ? Optional.of(clause.group(1)) : Optional.empty();
  }
}
