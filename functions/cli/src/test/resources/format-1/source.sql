CREATE FUNCTION tailrace_capture() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO'
    SET "IntervalStyle" TO 'postgres'
    SET bytea_output TO 'hex'
    SET extra_float_digits TO '3'
    AS $_$
DECLARE
  image text;
  old_image json;
  new_image json;
BEGIN
  SELECT format('SELECT json_object(%L::text[], ARRAY[%s])', array_agg(attname ORDER BY attnum),
      string_agg(format('CASE num_nulls(($1).%1$I) WHEN 0 THEN concat(($1).%1$I%2$s) END', attname,
        CASE (SELECT b.typname FROM pg_type t, pg_type b
              WHERE t.oid = atttypid AND b.oid = coalesce(nullif(t.typbasetype, 0), t.oid))
          WHEN 'money' THEN '::numeric' WHEN 'hstore' THEN '::json' END), ', ' ORDER BY attnum))
    INTO image FROM pg_attribute WHERE attrelid = TG_RELID AND attnum > 0 AND NOT attisdropped;
  IF TG_OP IN ('UPDATE', 'DELETE') THEN EXECUTE image INTO old_image USING OLD; END IF;
  IF TG_OP IN ('INSERT', 'UPDATE') THEN EXECUTE image INTO new_image USING NEW; END IF;
  INSERT INTO "public"."tailrace_changes" (changed_at, table_schema, table_name, operation, old_row, new_row)
    VALUES (clock_timestamp(), TG_ARGV[0], TG_ARGV[1], lower(TG_OP), old_image, new_image);
  RETURN NULL;
END
$_$;
CREATE TABLE captured_counts (
    id integer NOT NULL,
    n text
);
CREATE TABLE captured_keyless (
    note text
);
CREATE TABLE polled (
    id integer NOT NULL,
    note text,
    updated_at timestamp with time zone NOT NULL
);
CREATE TABLE tailrace_captured (
    table_schema text NOT NULL,
    table_name text NOT NULL,
    installed_at timestamp with time zone NOT NULL,
    layout text NOT NULL
);
CREATE TABLE tailrace_changes (
    id bigint NOT NULL,
    changed_at timestamp with time zone NOT NULL,
    table_schema text NOT NULL,
    table_name text NOT NULL,
    operation text NOT NULL,
    old_row json,
    new_row json
);
ALTER TABLE tailrace_changes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tailrace_changes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO captured_counts VALUES
	(1, 'one'),
	(3, 'three'),
	(2, '22');
INSERT INTO captured_keyless VALUES
	('a'),
	('a'),
	('b');
INSERT INTO polled VALUES
	(1, 'a', '2024-03-01 00:00:00+00');
INSERT INTO tailrace_captured VALUES
	('public', 'captured_counts', '2024-03-01 00:00:00+00', ''),
	('public', 'captured_keyless', '2024-03-01 00:00:00+00', '');
INSERT INTO tailrace_changes OVERRIDING SYSTEM VALUE VALUES
	(1, '2024-03-01 00:00:01+00', 'public', 'captured_counts', 'insert', NULL, '{"id" : "3", "n" : "three"}'),
	(2, '2024-03-01 00:00:02+00', 'public', 'captured_keyless', 'insert', NULL, '{"note" : "b"}'),
	(3, '2024-03-01 00:00:03+00', 'public', 'captured_counts', 'update', '{"id" : "2", "n" : "2"}', '{"id" : "2", "n" : "22"}');
SELECT pg_catalog.setval('tailrace_changes_id_seq', 3, true);
ALTER TABLE ONLY captured_counts
    ADD CONSTRAINT captured_counts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY polled
    ADD CONSTRAINT polled_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tailrace_captured
    ADD CONSTRAINT tailrace_captured_pkey PRIMARY KEY (table_schema, table_name);
ALTER TABLE ONLY tailrace_changes
    ADD CONSTRAINT tailrace_changes_pkey PRIMARY KEY (id);
CREATE TRIGGER _tailrace_capture AFTER INSERT OR DELETE OR UPDATE ON captured_counts FOR EACH ROW EXECUTE FUNCTION public.tailrace_capture('public', 'captured_counts');
CREATE TRIGGER _tailrace_capture AFTER INSERT OR DELETE OR UPDATE ON captured_keyless FOR EACH ROW EXECUTE FUNCTION public.tailrace_capture('public', 'captured_keyless');
CREATE TRIGGER _tailrace_capture_truncate AFTER TRUNCATE ON captured_counts FOR EACH STATEMENT EXECUTE FUNCTION public.tailrace_capture('public', 'captured_counts');
CREATE TRIGGER _tailrace_capture_truncate AFTER TRUNCATE ON captured_keyless FOR EACH STATEMENT EXECUTE FUNCTION public.tailrace_capture('public', 'captured_keyless');
REVOKE ALL ON FUNCTION public.tailrace_capture() FROM PUBLIC;
