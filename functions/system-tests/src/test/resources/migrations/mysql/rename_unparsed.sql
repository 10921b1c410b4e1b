-- An ALTER that the parser does not know also renames the table.
-- tables: rename_unparsedx
-- formerly: rename_unparsed
-- events: flag

CREATE TABLE rename_unparsed (id int PRIMARY KEY, p int);
INSERT INTO rename_unparsed (id, p) VALUES (1, 1), (2, 2);


-- step
ALTER TABLE rename_unparsed ADD x int INVISIBLE, RENAME TO rename_unparsedx;
INSERT INTO rename_unparsedx (id, p) VALUES (3, 3);
