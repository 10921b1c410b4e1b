-- One ALTER renames the table and its key column, and changes only the letter case of another.
-- tables: rename_key2
-- formerly: rename_key
-- events: follow

CREATE TABLE rename_key (id int PRIMARY KEY, email varchar(20));
INSERT INTO rename_key VALUES (1, 'a'), (2, 'b'), (3, 'c');

-- step
ALTER TABLE rename_key CHANGE ID account_id int NOT NULL, CHANGE email Email varchar(20), RENAME AS rename_key2;
INSERT INTO rename_key2 VALUES (4, 'd');
UPDATE rename_key2 SET Email = 'B' WHERE account_id = 2;
DELETE FROM rename_key2 WHERE account_id = 3;
