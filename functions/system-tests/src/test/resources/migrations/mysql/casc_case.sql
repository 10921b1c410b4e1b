-- A cascading foreign key spells its column in another letter case.
-- tables: casc_case
-- events: flag

CREATE TABLE casc_case_p (id int PRIMARY KEY, k int UNIQUE);
INSERT INTO casc_case_p VALUES (1, 1), (2, 2);
CREATE TABLE casc_case (id int PRIMARY KEY, p int);
INSERT INTO casc_case (id, p) VALUES (1, 1), (2, 2);


-- step
ALTER TABLE casc_case ADD FOREIGN KEY (p) REFERENCES casc_case_p (K) ON UPDATE CASCADE;

-- step
UPDATE casc_case_p SET k = 9 WHERE id = 1;
