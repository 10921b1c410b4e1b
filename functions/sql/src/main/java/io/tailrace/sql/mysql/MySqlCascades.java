package io.tailrace.sql.mysql;

import static io.tailrace.sql.mysql.MySqlAudit.quoted;

import io.tailrace.sql.audit.AuditScope;
import io.tailrace.sql.audit.AuditedTable;
import io.tailrace.sql.audit.Finding;
import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The foreign keys that change rows without a word in the binary log. They are read from SHOW
 * CREATE TABLE, because MariaDB's information_schema hides their actions from a read-only login.
 */
final class MySqlCascades {
  private static final Pattern FOREIGN_KEY =
      Pattern.compile(
          "(?m)^\\s*CONSTRAINT (.+?) (FOREIGN KEY .+\\))((?: ON (?:DELETE|UPDATE) [A-Z ]+?)+),?$");

  private MySqlCascades() {}

  static List<Finding> check(Sql sql, AuditScope scope) throws SQLException {
    List<Finding> findings = new ArrayList<>();
    for (AuditedTable table : scope.tables()) {
      if (table.readable() && scope.copies(table.name())) {
        String name = quoted(table.name());
        Matcher key =
            FOREIGN_KEY.matcher(
                sql.query("SHOW CREATE TABLE " + name, row -> row.getString(2)).get(0));
        while (key.find()) {
          if (key.group(3).matches(".*(CASCADE|SET NULL).*")) {
            findings.add(
                Finding.error(
                    "cascade",
                    table.name(),
                    "Its foreign key %s has%s. MySQL does not log the rows that this changes."
                        .formatted(key.group(1), key.group(3)),
                    ("ALTER TABLE %1$s DROP FOREIGN KEY %2$s; ALTER TABLE %1$s ADD CONSTRAINT %2$s %3$s;"
                            + " and change these rows in the application. Or let the scheduled repair"
                            + " mend the copy afterwards.")
                        .formatted(name, key.group(1), key.group(2))));
          }
        }
      }
    }
    return findings;
  }
}
