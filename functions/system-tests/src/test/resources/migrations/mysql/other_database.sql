-- A table of the same name is migrated and dropped in a database that is not captured.
-- tables: other_database
-- events: plain

CREATE TABLE other_database (id int PRIMARY KEY, v varchar(20));
INSERT INTO other_database VALUES (1, 'a'), (2, 'b');

-- step
CREATE DATABASE shop_staging;
CREATE TABLE shop_staging.other_database LIKE other_database;
ALTER TABLE shop_staging.other_database RENAME COLUMN v TO w, ADD n int DEFAULT 1;
DROP TABLE shop_staging.other_database;
DROP DATABASE shop_staging;
INSERT INTO other_database VALUES (3, 'c');
