-- Indexes, table options and rebuilds change no column and no row.
-- tables: upkeep
-- events: plain

CREATE TABLE upkeep (id int AUTO_INCREMENT PRIMARY KEY, v varchar(20), n int);
INSERT INTO upkeep VALUES (1, 'a', 1), (2, 'b', 2);

-- step
CREATE UNIQUE INDEX by_v ON upkeep (v) ALGORITHM=INPLACE LOCK=NONE;
ALTER TABLE upkeep RENAME INDEX by_v TO upkeep_v, ADD KEY by_n (n DESC) COMMENT 'drop column n';
ALTER TABLE upkeep ALTER INDEX by_n INVISIBLE;
ALTER TABLE upkeep ENGINE=InnoDB, ROW_FORMAT=DYNAMIC, AUTO_INCREMENT=50;
OPTIMIZE TABLE upkeep;
ALTER TABLE upkeep MODIFY n int COMMENT 'how many';
CREATE OR REPLACE VIEW upkeep_view AS SELECT id, v FROM upkeep;
CREATE TABLE IF NOT EXISTS upkeep (id int PRIMARY KEY);
DROP INDEX by_n ON upkeep;
INSERT INTO upkeep (v, n) VALUES ('c', 3);
