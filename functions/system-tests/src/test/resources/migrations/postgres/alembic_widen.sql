-- Alembic widens three columns in one ALTER, and drops NOT NULL.
-- tables: alembic_widen
-- events: follow

CREATE TABLE alembic_widen (id SERIAL NOT NULL, name VARCHAR(5) NOT NULL, n SMALLINT, price NUMERIC(6, 2), PRIMARY KEY (id));
INSERT INTO alembic_widen (name, n, price) VALUES ('a', 1, 1.25), ('b', 2, 2);

-- step
ALTER TABLE alembic_widen ALTER COLUMN name TYPE TEXT, ALTER COLUMN name DROP NOT NULL,
  ALTER COLUMN n TYPE BIGINT, ALTER COLUMN price TYPE NUMERIC(12, 4);
INSERT INTO alembic_widen (name, n, price) VALUES ('longer than five', 5000000000, 12345678.1234), (NULL, 3, 3);
