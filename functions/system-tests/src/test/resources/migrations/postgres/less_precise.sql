-- A decimal loses a digit and a timestamp its fraction, which rounds the old rows.
-- tables: fewer_digits, whole_seconds
-- events: flag

CREATE TABLE fewer_digits (id int PRIMARY KEY, price numeric(8,3));
CREATE TABLE whole_seconds (id int PRIMARY KEY, seen timestamp(6));
INSERT INTO fewer_digits VALUES (1, 1.005);
INSERT INTO whole_seconds VALUES (1, '2024-01-01 10:00:00.75');

-- step
ALTER TABLE public.fewer_digits ALTER COLUMN price TYPE numeric(8, 2) USING (price::numeric(8, 2));
ALTER TABLE public.whole_seconds ALTER COLUMN seen TYPE TIMESTAMP(0) WITHOUT TIME ZONE;
INSERT INTO fewer_digits VALUES (2, 2.5);
INSERT INTO whole_seconds VALUES (2, '2024-01-02');
