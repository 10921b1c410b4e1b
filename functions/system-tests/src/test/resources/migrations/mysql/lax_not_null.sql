-- Without strict mode, NOT NULL turns the NULLs into 0 and a shorter varchar cuts its values.
-- tables: lax_not_null, lax_shorter
-- events: flag

CREATE TABLE lax_not_null (id int PRIMARY KEY, n int);
CREATE TABLE lax_shorter (id int PRIMARY KEY, v varchar(20));
INSERT INTO lax_not_null VALUES (1, NULL), (2, 2);
INSERT INTO lax_shorter VALUES (1, 'abcdefgh');

-- step
SET sql_mode = '';
ALTER TABLE lax_not_null MODIFY n int NOT NULL;
ALTER TABLE lax_shorter MODIFY v varchar(4);
SET sql_mode = DEFAULT;
INSERT INTO lax_not_null VALUES (3, 3);
