-- Two columns swap names. The events show only that the columns have changed places.
-- tables: swap_columns
-- events: flag

CREATE TABLE swap_columns (id int PRIMARY KEY, given text, family text);
INSERT INTO swap_columns VALUES (1, 'Lovelace', 'Ada'), (2, 'Turing', 'Alan');

-- step
ALTER TABLE swap_columns RENAME given TO tmp;
ALTER TABLE swap_columns RENAME family TO given;
ALTER TABLE swap_columns RENAME tmp TO family;
INSERT INTO swap_columns (id, given, family) VALUES (3, 'Grace', 'Hopper');
