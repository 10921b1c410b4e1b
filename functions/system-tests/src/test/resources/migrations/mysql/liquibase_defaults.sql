-- Liquibase qualifies each name, and adds columns with defaults in several spellings.
-- tables: liquibase_defaults
-- events: follow

CREATE TABLE shop.liquibase_defaults (id INT NOT NULL, v VARCHAR(20) NULL, CONSTRAINT PK_LB PRIMARY KEY (id));
INSERT INTO liquibase_defaults VALUES (1, 'a'), (2, 'b');

-- step
ALTER TABLE shop.liquibase_defaults ADD active TINYINT DEFAULT 1 NOT NULL, ADD rate DECIMAL(6, 3) DEFAULT '0.5' NULL;
ALTER TABLE shop.liquibase_defaults ADD since datetime DEFAULT '2020-01-01' NULL COMMENT 'DEFAULT NOW()';
ALTER TABLE shop.liquibase_defaults ADD label VARCHAR(20) DEFAULT _utf8mb4'NULL' NULL;
ALTER TABLE shop.liquibase_defaults ADD tier ENUM('free', 'paid') DEFAULT 'paid' NOT NULL, ADD gone INT DEFAULT NULL;
ALTER TABLE shop.liquibase_defaults ALTER rate SET DEFAULT 0.75;
INSERT INTO liquibase_defaults (id, v) VALUES (3, 'c');
