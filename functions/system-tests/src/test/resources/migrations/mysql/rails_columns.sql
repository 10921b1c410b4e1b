-- Rails renames a column with CHANGE, adds a flag with a default, and makes a column NOT NULL.
-- tables: rails_columns
-- events: follow

CREATE TABLE `rails_columns` (`id` bigint NOT NULL AUTO_INCREMENT PRIMARY KEY, `name` varchar(255),
  `visits` int, `created_at` datetime(6) NOT NULL) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO rails_columns VALUES (1, 'a', 1, '2024-01-01 10:00:00.5'), (2, NULL, NULL, '2024-01-02');

-- step
ALTER TABLE `rails_columns` CHANGE `name` `full_name` varchar(255) DEFAULT NULL;
ALTER TABLE `rails_columns` ADD `admin` tinyint(1) DEFAULT FALSE NOT NULL AFTER `id`;
CREATE INDEX `index_rails_columns_on_full_name` ON `rails_columns` (`full_name`);

-- step
UPDATE `rails_columns` SET `visits`=0 WHERE `visits` IS NULL;
ALTER TABLE `rails_columns` CHANGE `visits` `visits` int DEFAULT 0 NOT NULL;
INSERT INTO rails_columns (admin, full_name, created_at) VALUES (1, 'c', '2024-01-03');
