package io.tailrace.sql.mysql;

import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A login's privileges, from SHOW GRANTS. Unlike information_schema, that includes its roles.
 *
 * @param account quoted for a GRANT statement
 */
record MySqlGrants(String user, String account, List<MatchResult> grants) {
  private static final String NAME = "(\\*|`(?:[^`]|``)+`)";
  private static final Pattern GRANT =
      Pattern.compile("GRANT (.+?) ON " + NAME + "\\." + NAME + " TO .*", Pattern.DOTALL);
  private static final Pattern PATTERN_PART = Pattern.compile("\\\\?(.)");

  static MySqlGrants read(Sql sql) throws SQLException {
    String login = sql.query("SELECT current_user()", row -> row.getString(1)).get(0);
    String user = login.substring(0, login.lastIndexOf('@'));
    String host = login.substring(login.lastIndexOf('@') + 1);
    List<MatchResult> grants = new ArrayList<>();
    for (String line : sql.query("SHOW GRANTS", row -> row.getString(1))) {
      Matcher grant = GRANT.matcher(line.replace('"', '`'));
      if (grant.matches()) {
        grants.add(grant.toMatchResult());
      }
    }
    return new MySqlGrants(user, MySqlServer.quote(user) + "@" + MySqlServer.quote(host), grants);
  }

  /** Those of the privileges that it lacks on a table. An empty name stands for all. */
  List<String> lacking(List<String> privileges, String database, String table) {
    List<String> held =
        grants.stream()
            .filter(grant -> coversDatabase(grant, database))
            .filter(grant -> List.of("*", MySqlServer.quote(table)).contains(grant.group(3)))
            .flatMap(grant -> List.of(grant.group(1).split(", ?")).stream())
            // MariaDB's name for it.
            .map(name -> name.equals("BINLOG MONITOR") ? "REPLICATION CLIENT" : name)
            .toList();
    return held.contains("ALL PRIVILEGES")
        ? List.of()
        : privileges.stream().filter(privilege -> !held.contains(privilege)).toList();
  }

  /** A grant on a whole database names it as LIKE would. */
  private static boolean coversDatabase(MatchResult grant, String database) {
    if (grant.group(2).equals("*")) {
      return true;
    }
    String pattern =
        PATTERN_PART
            .matcher(grant.group(2))
            .replaceAll(
                part ->
                    switch (part.group()) {
                      case "%" -> ".*";
                      case "_" -> ".";
                      default -> Matcher.quoteReplacement(Pattern.quote(part.group(1)));
                    });
    return !database.isEmpty() && MySqlServer.quote(database).matches(pattern);
  }
}
