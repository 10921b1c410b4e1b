-- Indexes, constraints, storage settings and rewrites change no column and no row.
-- tables: upkeep
-- events: plain

CREATE TABLE upkeep (id int PRIMARY KEY, v text, n int);
INSERT INTO upkeep VALUES (1, 'a', 1), (2, 'b', 2);

-- step
CREATE INDEX CONCURRENTLY IF NOT EXISTS upkeep_v ON upkeep (lower(v));
ALTER TABLE upkeep ADD CONSTRAINT upkeep_n CHECK (n IS NOT NULL) NOT VALID;
ALTER TABLE upkeep VALIDATE CONSTRAINT upkeep_n;
ALTER TABLE upkeep ALTER n SET NOT NULL, ALTER n SET DEFAULT 9, SET (fillfactor = 80);
COMMENT ON COLUMN upkeep.v IS 'a name';
INSERT INTO upkeep (id, v) VALUES (3, 'c');

-- step
ALTER TABLE upkeep REPLICA IDENTITY FULL;
VACUUM FULL upkeep;
UPDATE upkeep SET v = 'B' WHERE id = 2;
