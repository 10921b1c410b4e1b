-- One deployment runs several migrations while the application writes. The DDL is delivered first.
-- tables: between_rows_early
-- events: follow

CREATE TABLE between_rows_early (id int PRIMARY KEY, v varchar(20));
INSERT INTO between_rows_early VALUES (1, 'a');

-- step

-- step
INSERT INTO between_rows_early VALUES (2, 'b');
ALTER TABLE between_rows_early ADD n int DEFAULT 5;
INSERT INTO between_rows_early VALUES (3, 'c', NULL);
ALTER TABLE between_rows_early RENAME COLUMN v TO w;
INSERT INTO between_rows_early VALUES (4, 'd', 4);
ALTER TABLE between_rows_early ADD v varchar(20) DEFAULT 'fresh';
INSERT INTO between_rows_early VALUES (5, 'e', 5, NULL);
ALTER TABLE between_rows_early RENAME COLUMN n TO m;
INSERT INTO between_rows_early VALUES (6, 'f', 6, 'six');
