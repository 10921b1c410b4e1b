-- A default has a backslash, whose meaning depends on an sql_mode that the events do not name.
-- tables: backslash_default
-- events: flag

CREATE TABLE backslash_default (id int PRIMARY KEY);
INSERT INTO backslash_default VALUES (1), (2);

-- step
ALTER TABLE backslash_default ADD folder VARCHAR(20) DEFAULT 'C:\\tmp';
INSERT INTO backslash_default (id) VALUES (3);
