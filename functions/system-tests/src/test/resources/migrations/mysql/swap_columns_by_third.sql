-- Two columns swap names by way of a third name, with writes between the statements.
-- tables: swap_columns_by_third
-- events: follow

CREATE TABLE swap_columns_by_third (id int PRIMARY KEY, given varchar(20), family varchar(20));
INSERT INTO swap_columns_by_third VALUES (1, 'Lovelace', 'Ada'), (2, 'Turing', 'Alan');

-- step
INSERT INTO swap_columns_by_third VALUES (3, 'Hopper', 'Grace');

-- step
INSERT INTO swap_columns_by_third VALUES (4, 'Knuth', 'Donald');
ALTER TABLE swap_columns_by_third RENAME COLUMN given TO tmp;
INSERT INTO swap_columns_by_third VALUES (5, 'Liskov', 'Barbara');
ALTER TABLE swap_columns_by_third RENAME COLUMN family TO given;
ALTER TABLE swap_columns_by_third RENAME COLUMN tmp TO family;
INSERT INTO swap_columns_by_third (id, given, family) VALUES (6, 'Edgar', 'Codd');
