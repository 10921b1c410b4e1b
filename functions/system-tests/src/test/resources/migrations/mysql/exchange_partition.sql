-- A partition is exchanged with a table, so rows move both ways without events.
-- tables: exchange_part, exchange_archive
-- events: flag

CREATE TABLE exchange_part (id int PRIMARY KEY, v varchar(20))
  PARTITION BY RANGE (id) (PARTITION p0 VALUES LESS THAN (10), PARTITION p1 VALUES LESS THAN MAXVALUE);
CREATE TABLE exchange_archive (id int PRIMARY KEY, v varchar(20));
INSERT INTO exchange_part VALUES (1, 'a'), (2, 'b'), (11, 'k');
INSERT INTO exchange_archive VALUES (5, 'e');

-- step
ALTER TABLE exchange_part EXCHANGE PARTITION p0 WITH TABLE exchange_archive;
INSERT INTO exchange_part VALUES (12, 'l');
