-- Two columns swap names in one ALTER.
-- tables: swap_columns
-- events: follow

CREATE TABLE swap_columns (id int PRIMARY KEY, lat decimal(8,5), lon decimal(8,5));
INSERT INTO swap_columns VALUES (1, 13.4, 52.5), (2, 2.35, 48.85);

-- step
INSERT INTO swap_columns VALUES (3, -0.12, 51.5);
ALTER TABLE swap_columns RENAME COLUMN lat TO lon, RENAME COLUMN lon TO lat;
INSERT INTO swap_columns (id, lat, lon) VALUES (4, 40.4, -3.7);
UPDATE swap_columns SET lat = 48.9 WHERE id = 2;
