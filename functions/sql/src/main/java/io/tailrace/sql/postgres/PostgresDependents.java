package io.tailrace.sql.postgres;

import static io.tailrace.sql.postgres.PostgresNames.literal;

import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * What has to be dropped before a column is retyped or a table replaced, and made again afterwards:
 * views, with their owners, grants, options, comments, triggers and rules, and the same of a
 * replaced table. The queries give statements, so that the server can also ask them by itself.
 *
 * @param relations a WITH clause that names these relations, each with its distance from the table
 */
record PostgresDependents(String relations) {
  private static final String DEPENDENT_OBJECTS = "2BP01";

  private static final String RELATIONS =
      """
      WITH RECURSIVE dependent(oid, depth) AS (
        SELECT to_regclass(%s)::oid, 0
        UNION
        SELECT r.ev_class, v.depth + 1 FROM dependent v
        JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = v.oid
         AND d.classid = 'pg_rewrite'::regclass
        JOIN pg_rewrite r ON r.oid = d.objid AND r.rulename = '_RETURN' AND r.ev_class <> v.oid
        WHERE v.depth < 100 AND (v.depth > 0 OR %s)
      ), rel AS (
        SELECT c.*, c.oid::regclass::text AS name, found.depth
        FROM (SELECT oid, max(depth) AS depth FROM dependent GROUP BY oid) found
        JOIN pg_class c USING (oid) WHERE found.depth >= %d
      )
      """;

  /** Filling a materialized view again could take any time, and its readers would wait. */
  private static final String OBSTACLES =
      """
      SELECT CASE relkind WHEN 'm' THEN format('the materialized view %s depends on it', name)
             ELSE format('the view %s depends on it, and belongs to another role', name) END
      FROM rel WHERE depth > 0 AND (relkind = 'm' OR NOT pg_has_role(relowner, 'USAGE'))
      """;

  private static final String TRIGGERS =
      """
      SELECT format('the view %s depends on it, and has triggers', name)
      FROM rel WHERE depth > 0 AND EXISTS (SELECT FROM pg_trigger WHERE tgrelid = rel.oid)
      """;

  /** Outermost first, which is the order in which a reader locks them. */
  private static final String REMOVAL =
      "SELECT 'DROP VIEW ' || name FROM rel WHERE depth > 0 ORDER BY depth DESC, name";

  /** Default privileges are taken back, since the old relation may not have had them. */
  private static final String RESTORATION =
      """
      SELECT statement FROM rel, LATERAL (
        SELECT 1, format('DO %L', format(
          'BEGIN EXECUTE %L; EXCEPTION WHEN syntax_error_or_access_rule_violation OR data_exception'
            ' THEN RAISE dependent_objects_still_exist USING MESSAGE = %L; END',
          format('CREATE VIEW %s %s AS %s ALTER VIEW %1$s OWNER TO %4$s', name,
            'WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(rel.oid), relowner::regrole),
          format('the view %s cannot be made again with the new type', name)))
        WHERE depth > 0
        UNION ALL
        SELECT 1, format('ALTER TABLE %s SET (%s)', name, array_to_string(reloptions, ', '))
        WHERE depth = 0 AND reloptions IS NOT NULL
        UNION ALL
        SELECT DISTINCT 2, format('REVOKE ALL ON %s FROM %s', name,
          coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'))
        FROM pg_default_acl, aclexplode(defaclacl) WHERE defaclobjtype = 'r' AND grantee <> relowner
        UNION ALL
        SELECT 3, format('GRANT %s %s ON %s TO %s %s', privilege_type, columns, name,
          coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'),
          CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
        FROM (SELECT NULL, relacl UNION ALL SELECT format('(%I)', attname), attacl
              FROM pg_attribute WHERE attrelid = rel.oid AND NOT attisdropped) lists(columns, acl),
             aclexplode(acl)
        WHERE grantee <> relowner
        UNION ALL
        SELECT 4, format('COMMENT ON %s %s%s IS %L',
          CASE WHEN objsubid > 0 THEN 'COLUMN' WHEN depth > 0 THEN 'VIEW' ELSE 'TABLE' END,
          name, '.' || quote_ident(attname), description)
        FROM pg_description LEFT JOIN pg_attribute ON attrelid = objoid AND attnum = objsubid
        WHERE classoid = 'pg_class'::regclass AND objoid = rel.oid
        UNION ALL
        SELECT 4, format('ALTER VIEW %s ALTER %I SET DEFAULT %s', name, attname, pg_get_expr(adbin, adrelid))
        FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
        WHERE adrelid = rel.oid AND depth > 0
        UNION ALL
        SELECT 5, pg_get_triggerdef(oid) FROM pg_trigger WHERE tgrelid = rel.oid AND NOT tgisinternal
        UNION ALL
        SELECT 6, format('ALTER TABLE %s %s TRIGGER %I', name,
          CASE tgenabled WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE ALWAYS' END, tgname)
        FROM pg_trigger WHERE tgrelid = rel.oid AND NOT tgisinternal AND tgenabled <> 'O'
        UNION ALL
        SELECT 5, pg_get_ruledef(oid) FROM pg_rewrite WHERE ev_class = rel.oid AND rulename <> '_RETURN'
      ) steps(step, statement)
      ORDER BY depth, name, step, statement
      """;

  /** The views that use these columns of a table, whose name is quoted. */
  static PostgresDependents ofColumns(String table, List<String> columns) {
    String used =
        "d.refobjsubid IN (SELECT attnum FROM pg_attribute WHERE attrelid = v.oid AND attname IN (%s))"
            .formatted(Sql.list(columns, PostgresNames::literal));
    return new PostgresDependents(RELATIONS.formatted(literal(table), used, 1));
  }

  /** A table itself, and all views over it. */
  static PostgresDependents ofTable(String table) {
    return new PostgresDependents(RELATIONS.formatted(literal(table), "true", 0));
  }

  static SQLException obstacle(String why) {
    return new SQLException(why, DEPENDENT_OBJECTS);
  }

  /** Fails with the name of a view that cannot be carried along. */
  void check(Sql sql) throws SQLException {
    check(obstacles(sql));
  }

  private static void check(List<String> obstacles) throws SQLException {
    if (!obstacles.isEmpty()) {
      throw obstacle(String.join(", and ", obstacles));
    }
  }

  List<String> obstacles(Sql sql) throws SQLException {
    return texts(sql, relations + OBSTACLES);
  }

  String removalQuery() {
    return relations + REMOVAL;
  }

  String restorationQuery() {
    return relations + RESTORATION;
  }

  /** Fails with the name of a view that has triggers. */
  void checkNoTriggers(Sql sql) throws SQLException {
    check(texts(sql, relations + TRIGGERS));
  }

  /** The statements that drop the views, once it is sure that they can be carried along. */
  List<String> removal(Sql sql) throws SQLException {
    List<String> removal = texts(sql, removalQuery());
    if (!removal.isEmpty()) {
      check(sql);
    }
    return removal;
  }

  /** The statements that make them again, which must be read before they are dropped. */
  List<String> restoration(Sql sql) throws SQLException {
    return texts(sql, restorationQuery());
  }

  /** These statements, between those that drop the views and those that make them again. */
  List<String> around(List<String> statements, Sql sql) throws SQLException {
    List<String> removal = removal(sql);
    return removal.isEmpty()
        ? statements
        : Stream.of(removal, statements, restoration(sql)).flatMap(List::stream).toList();
  }

  private static List<String> texts(Sql sql, String query) throws SQLException {
    return sql.query(query, row -> row.getString(1));
  }
}
