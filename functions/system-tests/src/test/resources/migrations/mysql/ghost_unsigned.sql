-- gh-ost makes a column unsigned, and its negative numbers become 0.
-- tables: ghost_unsigned
-- formerly: _ghost_unsigned_gho
-- events: flag

CREATE TABLE ghost_unsigned (id int PRIMARY KEY, p int);
INSERT INTO ghost_unsigned VALUES (1, -1), (2, 2);

-- step
CREATE /* gh-ost */ TABLE _ghost_unsigned_gho LIKE ghost_unsigned;
ALTER /* gh-ost */ TABLE _ghost_unsigned_gho MODIFY p int unsigned;
INSERT IGNORE INTO _ghost_unsigned_gho SELECT * FROM ghost_unsigned;
RENAME /* gh-ost */ TABLE ghost_unsigned TO _ghost_unsigned_del, _ghost_unsigned_gho TO ghost_unsigned;
