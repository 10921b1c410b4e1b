-- A table becomes the first partition of a new one, which takes its name and has a longer key.
-- tables: to_partitioned
-- formerly: to_partitioned_2024
-- events: flag

CREATE TABLE to_partitioned (id int PRIMARY KEY, year int NOT NULL, v text);
INSERT INTO to_partitioned VALUES (1, 2024, 'a'), (2, 2024, 'b');

-- step
ALTER TABLE to_partitioned RENAME TO to_partitioned_2024;
ALTER TABLE to_partitioned_2024 DROP CONSTRAINT to_partitioned_pkey, ADD PRIMARY KEY (id, year);
CREATE TABLE to_partitioned (id int, year int, v text, PRIMARY KEY (id, year)) PARTITION BY LIST (year);
ALTER TABLE to_partitioned ATTACH PARTITION to_partitioned_2024 FOR VALUES IN (2024);
CREATE TABLE to_partitioned_2025 PARTITION OF to_partitioned FOR VALUES IN (2025);
INSERT INTO to_partitioned VALUES (1, 2025, 'c');
UPDATE to_partitioned SET v = 'B' WHERE id = 2;
