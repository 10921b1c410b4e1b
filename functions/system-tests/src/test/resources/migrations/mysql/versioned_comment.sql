-- Clauses stand in versioned comments, which the server runs, as in mysqldump's output.
-- tables: versioned_comment
-- events: follow

CREATE TABLE versioned_comment (id int PRIMARY KEY, v varchar(20));
INSERT INTO versioned_comment VALUES (1, 'a'), (2, 'b');

-- step
/*!40000 ALTER TABLE `versioned_comment` DISABLE KEYS */;
ALTER TABLE versioned_comment ADD n int NOT NULL /*!50100 DEFAULT 9 */ /*!80000 , RENAME COLUMN v TO w */;
INSERT INTO versioned_comment (id, w) VALUES (3, 'c');
/*!40000 ALTER TABLE `versioned_comment` ENABLE KEYS */;
