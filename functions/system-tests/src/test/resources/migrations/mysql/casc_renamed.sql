-- A column is renamed, and then a change of it cascades.
-- tables: casc_renamed
-- events: flag

CREATE TABLE casc_renamed_p (id int PRIMARY KEY, k int UNIQUE);
INSERT INTO casc_renamed_p VALUES (1, 1), (2, 2);
CREATE TABLE casc_renamed (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES casc_renamed_p (k) ON UPDATE CASCADE);
INSERT INTO casc_renamed (id, p) VALUES (1, 1), (2, 2);


-- step
ALTER TABLE casc_renamed_p RENAME COLUMN k TO code;

-- step
UPDATE casc_renamed_p SET code = 9 WHERE id = 1;
