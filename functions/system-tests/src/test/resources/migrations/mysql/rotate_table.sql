-- A log table is rotated: it takes an archive's name, and an empty one takes its place.
-- tables: rotate_log, rotate_log_2024
-- formerly: rotate_log_next
-- events: follow

CREATE TABLE rotate_log (id int PRIMARY KEY, v varchar(20));
INSERT INTO rotate_log VALUES (1, 'a'), (2, 'b');

-- step
INSERT INTO rotate_log VALUES (3, 'c');

-- step
INSERT INTO rotate_log VALUES (4, 'd');
CREATE TABLE rotate_log_next LIKE rotate_log;
RENAME TABLE rotate_log TO rotate_log_2024, rotate_log_next TO rotate_log;
INSERT INTO rotate_log VALUES (1, 'new');
DELETE FROM rotate_log_2024 WHERE id = 2;
