-- One deployment runs several migrations while the application writes. The DDL is delivered last.
-- tables: between_rows
-- events: follow

CREATE TABLE between_rows (id int PRIMARY KEY, v varchar(20));
INSERT INTO between_rows VALUES (1, 'a');

-- step
INSERT INTO between_rows VALUES (2, 'b');
ALTER TABLE between_rows ADD n int DEFAULT 5;
INSERT INTO between_rows VALUES (3, 'c', NULL);
ALTER TABLE between_rows RENAME COLUMN v TO w;
INSERT INTO between_rows VALUES (4, 'd', 4);
ALTER TABLE between_rows ADD v varchar(20) DEFAULT 'fresh';
INSERT INTO between_rows VALUES (5, 'e', 5, NULL);
ALTER TABLE between_rows RENAME COLUMN n TO m;
INSERT INTO between_rows VALUES (6, 'f', 6, 'six');
