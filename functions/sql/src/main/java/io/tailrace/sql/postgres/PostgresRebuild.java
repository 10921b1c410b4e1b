package io.tailrace.sql.postgres;

import static io.tailrace.sql.postgres.PostgresNames.literal;
import static io.tailrace.sql.postgres.PostgresNames.quote;

import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.sql.dialect.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Changes a large table by way of a copy, its twin, since ALTER TABLE would lock readers out while
 * it rewrote the rows. The script is one transaction in which only writers wait. It ends by putting
 * the copy in the table's place, and tries that again for as long as readers are in the way.
 */
record PostgresRebuild(Sql sql, PostgresNames names, Table table) {
  /** Up to here, the server rewrites a table and its indexes in well under a second. */
  private static final long MOST_BYTES_TO_LOCK = 8 << 20;

  private static final String SIZE =
      """
      SELECT greatest(pg_total_relation_size(t), (SELECT sum(pg_total_relation_size(relid)) FROM pg_partition_tree(t)))
      FROM to_regclass(?) t
      """;

  /** Subscribers would be sent the copy's rows, and the others cannot be moved to a copy. */
  private static final String OBSTACLE =
      """
      SELECT CASE
        WHEN relkind = 'p' OR relhassubclass OR EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid)
          THEN 'is partitioned or inherited'
        WHEN relrowsecurity OR EXISTS (SELECT FROM pg_policy WHERE polrelid = c.oid) THEN 'has row security'
        WHEN EXISTS (SELECT FROM pg_publication_tables WHERE schemaname = ? AND tablename = relname)
          THEN 'is in a publication'
        ELSE '' END
      FROM pg_class c WHERE oid = to_regclass(?)
      """;

  private static final String DECLARATIONS =
      """
      DECLARE
        original regclass := ${table literal}; twin regclass; item record; command text;
        removal text[]; restoration text[]; validation text[]; tries int := 0; deadlocks int := 0;
      """;

  /** Our own indexes keep the start of their names, by which they are known. */
  private static final String TWIN_INDEX =
      "CASE WHEN starts_with(relname, 'tailrace_') THEN left(relname, 40) ELSE 'tailrace_index' END || '_twin' || oid";

  private static final String MAKE_TWIN =
      """
        LOCK TABLE ${table} IN EXCLUSIVE MODE;
        IF ${count} <> (SELECT count(*) FROM pg_attribute
            WHERE attrelid = original AND attnum > 0 AND NOT attisdropped AND attgenerated = '') THEN
          RAISE serialization_failure USING MESSAGE = 'the table was changed meanwhile';
        END IF;
        CREATE TABLE ${twin} (LIKE ${table} INCLUDING ALL);
        twin := ${twin literal};
        FOR item IN SELECT * FROM pg_class WHERE oid = original LOOP
          EXECUTE format('ALTER TABLE %s OWNER TO %s %s %s', twin, item.relowner::regrole,
            CASE item.relpersistence WHEN 'u' THEN ', SET UNLOGGED' END,
            (SELECT format(', SET TABLESPACE %I', spcname) FROM pg_tablespace WHERE oid = item.reltablespace));
        END LOOP;
        FOR item IN SELECT pg_index.*, ${twin index} AS name
            FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = original LOOP
          EXECUTE format('ALTER INDEX %s RENAME TO %I', (
            SELECT indexrelid::regclass FROM pg_index JOIN pg_class c ON c.oid = indexrelid
            WHERE indrelid = twin AND relname !~ '_twin[0-9]+$'
              AND (indisunique, indisprimary, indimmediate) = (item.indisunique, item.indisprimary, item.indimmediate)
              AND substring(pg_get_indexdef(indexrelid) FROM ' USING .*')
                = substring(pg_get_indexdef(item.indexrelid) FROM ' USING .*')
            LIMIT 1), item.name);
        END LOOP;
        ${work}
      """;

  /**
   * A writer of ours that has read the table and waits to write it would keep the swap from ever
   * happening, so its statement is cancelled, and it tries again. For anyone else's, the script
   * gives up. Foreign keys are checked after the commit, when that blocks no one.
   */
  private static final String SWAP =
      """
        twin := ${twin literal};
        ANALYZE ${twin};
        LOOP
          BEGIN
            ${give way};
            removal := ARRAY(${removal}) || ARRAY(
              SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname)
              FROM pg_constraint WHERE contype = 'f' AND confrelid = original
              UNION ALL
              SELECT CASE deptype
                WHEN 'a' THEN format('ALTER SEQUENCE %s OWNED BY %s.%I', objid::regclass, twin, attname)
                ELSE format('SELECT setval(pg_get_serial_sequence(%L, %L), last_value, is_called) FROM %s',
                  twin, attname, objid::regclass) END
              FROM pg_depend JOIN pg_sequence ON seqrelid = objid AND classid = 'pg_class'::regclass
              JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
              WHERE refclassid = 'pg_class'::regclass AND refobjid = original AND deptype IN ('a', 'i')
                AND attname IN (SELECT attname FROM pg_attribute WHERE attrelid = twin));
            restoration := ARRAY(
              SELECT format('ALTER INDEX IF EXISTS %s.%I RENAME TO %I', relnamespace::regnamespace, ${twin index}, relname)
              FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = original
            ) || ARRAY(
              SELECT format('ALTER TABLE %s REPLICA IDENTITY %s', original, CASE relreplident
                WHEN 'f' THEN 'FULL' WHEN 'n' THEN 'NOTHING'
                ELSE coalesce((SELECT format('USING INDEX %I', i.relname) FROM pg_index
                  JOIN pg_class i ON i.oid = indexrelid WHERE indrelid = original AND indisreplident), 'DEFAULT') END)
              FROM pg_class WHERE oid = original
              UNION ALL
              SELECT format('ALTER TABLE %s ADD CONSTRAINT %I %s %s', conrelid::regclass, conname,
                pg_get_constraintdef(oid), CASE WHEN convalidated THEN 'NOT VALID' END)
              FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 AND original IN (conrelid, confrelid)
            ) || ARRAY(${restoration});
            validation := ARRAY(
              SELECT format('ALTER TABLE %s VALIDATE CONSTRAINT %I', conrelid::regclass, conname)
              FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 AND convalidated AND original IN (conrelid, confrelid));
            PERFORM pg_stat_clear_snapshot();
            PERFORM pg_cancel_backend(pid) FROM pg_stat_activity
            WHERE application_name = 'tailrace' AND usename = current_user
              AND pg_backend_pid() = ANY (pg_blocking_pids(pid));
            FOREACH command IN ARRAY removal LOOP EXECUTE command; END LOOP;
            DROP TABLE ${table};
            ALTER TABLE ${twin} RENAME TO ${name};
            FOREACH command IN ARRAY restoration LOOP EXECUTE command; END LOOP;
            EXIT;
          EXCEPTION
            WHEN lock_not_available THEN
              tries := tries + 1;
              IF tries >= ${most tries} THEN RAISE; END IF;
            WHEN deadlock_detected THEN
              deadlocks := deadlocks + 1;
              IF deadlocks >= least(${most tries}, 20) THEN RAISE; END IF;
          END;
          PERFORM pg_sleep(1);
        END LOOP;
      """;

  private static final String VALIDATE =
      "COMMIT; FOREACH command IN ARRAY validation LOOP EXECUTE command; END LOOP;";

  private static final String HAS_FOREIGN_KEYS =
      "SELECT EXISTS (SELECT FROM pg_constraint WHERE contype = 'f' AND to_regclass(?) IN (conrelid, confrelid))";

  /**
   * A repair holds the DDL lock while it waits for readers, so it gives up after about a minute.
   */
  private static final int TRIES_OF_REPAIR = 40;

  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([a-z ]+)}");

  boolean isLarge() throws SQLException {
    return sql.query(SIZE, List.of(name()), row -> row.getLong(1)).get(0) > MOST_BYTES_TO_LOCK;
  }

  /**
   * The script, after a run without rows that is undone. So a refusal shows now, and not after the
   * copy, when no one may be there to hear of it.
   *
   * @param retyping the parts of an ALTER TABLE
   * @param values the expression that converts each retyped column, by its name
   */
  String rehearsedScript(List<String> retyping, Map<String, String> values) throws SQLException {
    String obstacle = obstacle();
    if (!obstacle.isEmpty()) {
      throw PostgresDependents.obstacle(
          "it is large and %s, so widening it would lock its readers out".formatted(obstacle));
    }
    dependents().check(sql);
    String retype = "ALTER TABLE %s %s".formatted(names.table(twin()), String.join(", ", retyping));
    String fill = fill(values);
    String rehearsal = block(1, MAKE_TWIN + SWAP, List.of(retype, fill + " LIMIT 0"));
    sql.execute("SAVEPOINT rehearsal; %s; ROLLBACK TO SAVEPOINT rehearsal".formatted(rehearsal));
    return block(Integer.MAX_VALUE, MAKE_TWIN + SWAP + VALIDATE, List.of(retype, fill));
  }

  /** Whether a twin can take the table's place within the caller's own transaction. */
  boolean canSwapNow() throws SQLException {
    return obstacle().isEmpty()
        && dependents().obstacles(sql).isEmpty()
        && !sql.query(HAS_FOREIGN_KEYS, List.of(name()), row -> row.getBoolean(1)).get(0);
  }

  /** Copies the table and its rows, and returns the twin's name. Only writers wait from now on. */
  String makeTwin() throws SQLException {
    sql.execute(block(1, MAKE_TWIN, List.of(fill(Map.of()))));
    return twin();
  }

  /** Puts the twin in the table's place. */
  void swap() throws SQLException {
    sql.execute(block(TRIES_OF_REPAIR, SWAP, List.of()));
  }

  private String name() {
    return names.table(table.name());
  }

  private String twin() {
    return "tailrace_twin_" + table.id();
  }

  private String obstacle() throws SQLException {
    return sql.query(OBSTACLE, List.of(names.schema(), name()), row -> row.getString(1)).get(0);
  }

  private PostgresDependents dependents() {
    return PostgresDependents.ofTable(name());
  }

  private List<String> columns() {
    return table.columns().stream()
        .filter(column -> column.stored() != null && !column.isComputed())
        .map(TableColumn::name)
        .toList();
  }

  private String fill(Map<String, String> values) {
    return "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s"
        .formatted(
            names.table(twin()),
            Sql.list(columns(), PostgresNames::quote),
            Sql.list(columns(), column -> values.getOrDefault(column, quote(column))),
            name());
  }

  /** A DO statement of these steps, in which the placeholder for work runs these statements. */
  private String block(int mostTries, String steps, List<String> work) {
    String twin = names.table(twin());
    Map<String, String> parts =
        Map.ofEntries(
            Map.entry("table", name()),
            Map.entry("table literal", literal(name())),
            Map.entry("name", quote(table.name())),
            Map.entry("twin", twin),
            Map.entry("twin literal", literal(twin)),
            Map.entry("twin index", TWIN_INDEX),
            Map.entry("count", String.valueOf(columns().size())),
            Map.entry(
                "work",
                work.stream()
                    .map(each -> "EXECUTE " + literal(each) + ";")
                    .collect(Collectors.joining())),
            Map.entry("give way", PostgresDdl.GIVE_WAY),
            Map.entry("removal", dependents().removalQuery()),
            Map.entry("restoration", dependents().restorationQuery()),
            Map.entry("most tries", String.valueOf(mostTries)));
    return "DO "
        + literal(
            PLACEHOLDER
                .matcher(DECLARATIONS + "BEGIN " + steps + " END")
                .replaceAll(found -> Matcher.quoteReplacement(parts.get(found.group(1)))));
  }
}
