-- Two live tables swap names in one RENAME.
-- tables: swap_blue, swap_green
-- formerly: swap_tmp
-- Rows that come before the DDL land in the wrong table, and may overwrite its rows.
-- events: flag

CREATE TABLE swap_blue (id int PRIMARY KEY, v varchar(20));
CREATE TABLE swap_green (id int PRIMARY KEY, v varchar(20));
INSERT INTO swap_blue VALUES (1, 'blue'), (2, 'blue');
INSERT INTO swap_green VALUES (1, 'green'), (3, 'green');

-- step
INSERT INTO swap_blue VALUES (4, 'blue');
RENAME TABLE swap_blue TO swap_tmp, swap_green TO swap_blue, swap_tmp TO swap_green;
INSERT INTO swap_blue VALUES (5, 'green');
DELETE FROM swap_green WHERE id = 2;
