-- Two live tables with the same columns swap names.
-- tables: swap_blue, swap_green
-- events: blind

CREATE TABLE swap_blue (id int PRIMARY KEY, v text);
CREATE TABLE swap_green (id int PRIMARY KEY, v text);
INSERT INTO swap_blue VALUES (1, 'blue'), (2, 'blue');
INSERT INTO swap_green VALUES (1, 'green'), (3, 'green');

-- step
INSERT INTO swap_blue VALUES (4, 'blue');
ALTER TABLE swap_blue RENAME TO swap_tmp;
ALTER TABLE swap_green RENAME TO swap_blue;
ALTER TABLE swap_tmp RENAME TO swap_green;
INSERT INTO swap_blue VALUES (5, 'green');
DELETE FROM swap_green WHERE id = 2;
