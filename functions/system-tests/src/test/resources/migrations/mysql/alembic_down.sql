-- An Alembic revision is applied, rolled back and applied again with another default.
-- tables: alembic_down
-- events: follow

CREATE TABLE alembic_down (id INTEGER NOT NULL AUTO_INCREMENT, name VARCHAR(50), PRIMARY KEY (id));
INSERT INTO alembic_down VALUES (1, 'a'), (2, 'b');

-- step
ALTER TABLE alembic_down ADD COLUMN score INTEGER NOT NULL DEFAULT '1';
ALTER TABLE alembic_down CHANGE name title VARCHAR(50) NULL;
INSERT INTO alembic_down VALUES (3, 'c', 33);

-- step
ALTER TABLE alembic_down CHANGE title name VARCHAR(50) NULL;
ALTER TABLE alembic_down DROP COLUMN score;
INSERT INTO alembic_down VALUES (4, 'd');

-- step
ALTER TABLE alembic_down ADD COLUMN score INTEGER NOT NULL DEFAULT '2';
ALTER TABLE alembic_down CHANGE name title VARCHAR(50) NULL;
INSERT INTO alembic_down VALUES (5, 'e', 55);
