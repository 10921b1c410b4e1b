package io.tailrace.source.postgres;

/** The PL/pgSQL function that records a PostgreSQL table's changes. */
final class PostgresTriggerFunction {
  /**
   * It looks the columns up each time, so that no ALTER TABLE can break the application's writes.
   * Each value is the text that its type prints: to_json would confuse a JSON null with NULL.
   */
  private static final String RECORD_CHANGE =
      """
      DECLARE
        image text;
        old_image json;
        new_image json;
        look_up text;
        key_names name[];
        present json;
        is_same boolean;
        corrections json[][] := '{}';
        correction json[];
      BEGIN
        SELECT format('json_object(%L::text[], ARRAY[%s])', array_agg(attname ORDER BY attnum),
            string_agg(format('CASE num_nulls(r.%1$I) WHEN 0 THEN concat(r.%1$I%2$s) END', attname,
              CASE (SELECT b.typname FROM pg_type t, pg_type b
                    WHERE t.oid = atttypid AND b.oid = coalesce(nullif(t.typbasetype, 0), t.oid))
                WHEN 'money' THEN '::numeric' WHEN 'hstore' THEN '::json' END), ', ' ORDER BY attnum))
          INTO image FROM pg_attribute WHERE attrelid = TG_RELID AND attnum > 0 AND NOT attisdropped;
        IF TG_OP IN ('UPDATE', 'DELETE') THEN
          EXECUTE 'SELECT ' || image || ' FROM (SELECT ($1).*) r' INTO old_image USING OLD;
        END IF;
        IF TG_OP IN ('INSERT', 'UPDATE') THEN
          EXECUTE 'SELECT ' || image || ' FROM (SELECT ($1).*) r' INTO new_image USING NEW;
        END IF;
        {record} lower(TG_OP), old_image, new_image);
        IF TG_OP = 'TRUNCATE' THEN RETURN NULL; END IF;
      """;

  /**
   * Row triggers fire once the statement is over, and by then other triggers may have changed the
   * row again. Under a deferrable key, another row may also hold the key that this one left. So the
   * change's keys are looked up, and what they hold is recorded if the change says otherwise.
   *
   * <p>A row that row security hides would pass for deleted, so such a table is not looked into.
   * Nor does a row count that only an old snapshot still shows.
   */
  private static final String RECORD_CORRECTIONS =
      """
        SELECT format('SELECT r.ctid = $2, CASE WHEN r.ctid = $2 THEN NULL ELSE %s END FROM %s %s r'
              ' WHERE %s AND (%s OR r.xmax = 0 OR age(r.xmin) <= 0) ORDER BY 1 DESC LIMIT 1',
            image, CASE WHEN i.indrelid = TG_RELID THEN 'ONLY' END, i.indrelid::regclass, k.tests,
            (current_setting('transaction_isolation') = 'read committed')::text), k.names
          INTO look_up, key_names
          FROM pg_index i, LATERAL (
            SELECT array_agg(a.attname) AS names, string_agg(format('r.%1$I OPERATOR(%2$s.=) ($1).%1$I',
                a.attname, o.opcnamespace::regnamespace), ' AND ') AS tests
              FROM pg_attribute a, pg_opclass o, generate_series(0, i.indnkeyatts - 1) n
              WHERE a.attrelid = i.indrelid AND a.attnum = i.indkey[n] AND o.oid = i.indclass[n]) k
          WHERE i.indrelid = ANY (ARRAY(SELECT relid::oid FROM pg_partition_ancestors(TG_RELID)) || TG_RELID)
            AND i.indisprimary AND has_table_privilege(i.indrelid, 'SELECT')
            AND NOT row_security_active(i.indrelid)
          LIMIT 1;
        IF look_up IS NULL THEN RETURN NULL; END IF;
        BEGIN
          IF TG_OP = 'DELETE' OR (TG_OP = 'UPDATE' AND EXISTS (
              SELECT FROM unnest(key_names) n WHERE old_image ->> n::text <> new_image ->> n::text)) THEN
            EXECUTE look_up INTO is_same, present USING OLD, OLD.ctid;
            IF present IS NOT NULL THEN corrections := corrections || ARRAY[[NULL, present]]; END IF;
          END IF;
          IF TG_OP <> 'DELETE' THEN
            EXECUTE look_up INTO is_same, present USING NEW, NEW.ctid;
            IF is_same IS NULL THEN
              corrections := corrections || ARRAY[[new_image, NULL]];
            ELSIF present::text <> new_image::text THEN
              corrections := corrections || ARRAY[[NULL, present]];
            END IF;
          END IF;
        EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
          RETURN NULL; -- A key that cannot be looked up must not fail the application's write.
        END;
        IF cardinality(corrections) > 0 THEN
          FOREACH correction SLICE 1 IN ARRAY corrections LOOP
            {record} CASE WHEN correction[2] IS NULL THEN 'delete' ELSE 'update' END,
              correction[1], correction[2]);
          END LOOP;
        END IF;
        RETURN NULL;
      END
      """;

  private static final String START_OF_INSERT =
      "INSERT INTO %s (changed_at, table_schema, table_name, operation, old_row, new_row)"
          + " VALUES (clock_timestamp(), TG_ARGV[0], TG_ARGV[1],";

  private PostgresTriggerFunction() {}

  /** The function's source, given the quoted name of the change table. */
  static String body(String changeTable) {
    return (RECORD_CHANGE + RECORD_CORRECTIONS)
        .replace("{record}", START_OF_INSERT.formatted(changeTable));
  }
}
