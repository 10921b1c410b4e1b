-- The primary key is dropped as an index, and a value of it is then repeated.
-- tables: drop_pk_index
-- events: flag

CREATE TABLE drop_pk_index (id int PRIMARY KEY, p int);
INSERT INTO drop_pk_index (id, p) VALUES (1, 1), (2, 2);


-- step
DROP INDEX `PRIMARY` ON drop_pk_index;
INSERT INTO drop_pk_index VALUES (1, 5);
