-- A latin1 table is converted to utf8mb4, which keeps every character.
-- tables: to_utf8mb4
-- events: follow

CREATE TABLE to_utf8mb4 (id int PRIMARY KEY, v varchar(20), body text) CHARACTER SET latin1;
INSERT INTO to_utf8mb4 VALUES (1, 'Zoë', 'née'), (2, 'b', NULL);

-- step
ALTER TABLE to_utf8mb4 CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci;
INSERT INTO to_utf8mb4 VALUES (3, 'smile 😀', 'c');
