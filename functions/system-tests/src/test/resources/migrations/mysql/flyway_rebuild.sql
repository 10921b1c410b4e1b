-- A Flyway script copies a table with CREATE TABLE AS SELECT, drops it, and renames the copy.
-- tables: flyway_rebuild
-- formerly: flyway_rebuild_v2
-- events: follow

CREATE TABLE flyway_rebuild (id int PRIMARY KEY, v varchar(20), old int);
INSERT INTO flyway_rebuild VALUES (1, 'a', 0), (2, 'b', 1), (3, 'c', 0);

-- step
CREATE TABLE flyway_rebuild_v2 (PRIMARY KEY (id)) AS SELECT id, upper(v) AS code FROM flyway_rebuild WHERE old = 0;
DROP TABLE flyway_rebuild;
ALTER TABLE flyway_rebuild_v2 RENAME flyway_rebuild;
INSERT INTO flyway_rebuild VALUES (4, 'D');
