-- A cascade is declared beside a column that the parser does not know.
-- tables: casc_invisible
-- events: flag

CREATE TABLE casc_invisible_p (id int PRIMARY KEY);
INSERT INTO casc_invisible_p VALUES (1), (2);
CREATE TABLE casc_invisible (id int PRIMARY KEY, p int, x int INVISIBLE, FOREIGN KEY (p) REFERENCES casc_invisible_p (id) ON DELETE CASCADE);
INSERT INTO casc_invisible (id, p) VALUES (1, 1), (2, 2);


-- step
DELETE FROM casc_invisible_p WHERE id = 1;
