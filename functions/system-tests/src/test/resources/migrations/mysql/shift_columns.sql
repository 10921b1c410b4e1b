-- In one ALTER, a column steps aside and another takes its name.
-- tables: shift_columns
-- events: follow

CREATE TABLE shift_columns (id int PRIMARY KEY, price int, price_cents int);
INSERT INTO shift_columns VALUES (1, 1, 150), (2, 20, 2000);

-- step
INSERT INTO shift_columns VALUES (3, 3, 399);
ALTER TABLE shift_columns RENAME COLUMN price TO price_old, RENAME COLUMN price_cents TO price;
INSERT INTO shift_columns (id, price) VALUES (4, 450);
UPDATE shift_columns SET price = 2100 WHERE id = 2;
