-- One ALTER drops, renames, widens, adds and indexes, as Rails's bulk change_table writes it.
-- tables: many_clauses
-- events: follow

CREATE TABLE many_clauses (id int PRIMARY KEY, a varchar(10), b int, c varchar(10), d int DEFAULT 1);
INSERT INTO many_clauses VALUES (1, 'a1', 1, 'c1', 10), (2, 'a2', 2, 'c2', 20);

-- step
INSERT INTO many_clauses VALUES (3, 'a3', 3, 'c3', 30);

-- step
ALTER TABLE many_clauses
  DROP COLUMN a,
  CHANGE COLUMN b total bigint FIRST,
  MODIFY c varchar(200),
  ADD COLUMN (e int NOT NULL DEFAULT -1, f char(2) DEFAULT 'xy'),
  ALTER COLUMN d SET DEFAULT 2,
  ADD INDEX by_total (total, c(10)),
  ADD CONSTRAINT positive CHECK (d IN (2, 10, 20, 30)),
  COMMENT = 'add x, drop y',
  ALGORITHM = COPY, LOCK = SHARED;
INSERT INTO many_clauses (id, total, c) VALUES (4, 5000000000, 'longer than ten');
