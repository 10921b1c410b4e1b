-- A key gains AUTO_INCREMENT, and the row with 0 gets a new number.
-- tables: gain_autoinc
-- events: flag

CREATE TABLE gain_autoinc (id int NOT NULL PRIMARY KEY, v varchar(20)) ;
INSERT INTO gain_autoinc (id, v) VALUES (0, 'a'), (5, 'b ');

-- step
ALTER TABLE gain_autoinc MODIFY id int NOT NULL AUTO_INCREMENT;
