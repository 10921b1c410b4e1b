package io.tailrace.sql.postgres;

import io.tailrace.sql.dialect.Rebuilder;
import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.util.List;

/**
 * A view that must make way while a column is retyped, since PostgreSQL retypes none that a view
 * reads.
 *
 * @param name quoted, and qualified where it must be
 * @param rest the statements that give it its owner, grants and comments again
 */
record DependentView(String name, String create, List<String> rest) {

  /** A view with triggers, rules or defaults is left out. It then stands in the way, and stays. */
  private static final String VIEWS =
      """
      WITH RECURSIVE found(id, depth) AS (
        SELECT r.ev_class, 1
        FROM pg_depend d JOIN pg_rewrite r ON r.oid = d.objid AND d.classid = 'pg_rewrite'::regclass
        JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
        WHERE d.refobjid = to_regclass(?) AND a.attname::text = ANY (?)
        UNION
        SELECT r.ev_class, depth + 1
        FROM found JOIN pg_depend d ON d.refobjid = found.id AND d.classid = 'pg_rewrite'::regclass
        JOIN pg_rewrite r ON r.oid = d.objid AND r.ev_class <> found.id
        WHERE depth < 100)
      SELECT name,
        format('CREATE VIEW %s%s AS %s', name,
          ' WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(id)),
        ARRAY[format('ALTER VIEW %s OWNER TO %s', name, relowner::regrole)]
        || ARRAY(
          SELECT format('GRANT %s%s ON %s TO %s%s', privilege_type, part, name,
            CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
            CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
          FROM (SELECT '', relacl UNION ALL
            SELECT format(' (%I)', attname), attacl FROM pg_attribute WHERE attrelid = id) l(part, acl),
            aclexplode(acl))
        || ARRAY(
          SELECT format('COMMENT ON %s IS %L', CASE objsubid WHEN 0 THEN 'VIEW ' || name
            ELSE format('COLUMN %s.%I', name, attname) END, description)
          FROM pg_description LEFT JOIN pg_attribute ON attrelid = id AND attnum = objsubid
          WHERE objoid = id AND classoid = 'pg_class'::regclass)
      FROM (SELECT id, id::regclass::text AS name, max(depth) AS depth FROM found GROUP BY id) v
      JOIN pg_class c ON c.oid = id
      WHERE relkind = 'v' AND NOT relhastriggers
        AND (SELECT count(*) FROM pg_rewrite WHERE ev_class = id) = 1
        AND NOT EXISTS (SELECT FROM pg_attrdef WHERE adrelid = id)
      ORDER BY depth, id
      """;

  private static final String DEFAULT_GRANTEES =
      """
      SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
      FROM pg_class, aclexplode(relacl) WHERE oid = to_regclass(?) AND grantee <> relowner
      """;

  /** The views that read these columns, each after those that it reads. */
  static List<DependentView> on(Sql sql, String table, List<String> columns) throws SQLException {
    return sql.query(
        VIEWS,
        List.of(table, sql.connection().createArrayOf("text", columns.toArray())),
        row ->
            new DependentView(
                row.getString(1),
                row.getString(2),
                List.of((String[]) row.getArray(3).getArray())));
  }

  void restore(Sql sql, Rebuilder.Runner runner) throws SQLException {
    runner.run(create);
    // Default privileges may have opened it to roles that could not read it before.
    for (String grantee : sql.query(DEFAULT_GRANTEES, List.of(name), row -> row.getString(1))) {
      sql.execute("REVOKE ALL ON %s FROM %s".formatted(name, grantee));
    }
    for (String statement : rest) {
      sql.execute(statement);
    }
  }
}
