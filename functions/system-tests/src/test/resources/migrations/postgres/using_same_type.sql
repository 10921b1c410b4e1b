-- USING rewrites every value and keeps the type.
-- tables: using_same_type
-- events: blind

CREATE TABLE using_same_type (id int PRIMARY KEY, email text);
INSERT INTO using_same_type VALUES (1, 'Ada@Example.com'), (2, 'alan@example.com');

-- step
ALTER TABLE using_same_type ALTER email TYPE text USING lower(email);
INSERT INTO using_same_type VALUES (3, 'grace@example.com');
