-- pt-online-schema-change spells its new table out in full, and adds a column with a default.
-- tables: pt_osc_add
-- formerly: __pt_osc_add_new
-- events: follow

CREATE TABLE pt_osc_add (id int PRIMARY KEY, v varchar(20));
INSERT INTO pt_osc_add VALUES (1, 'a'), (2, 'b'), (3, 'c');

-- step
CREATE TABLE `shop`.`__pt_osc_add_new` (
  `id` int NOT NULL,
  `v` varchar(20) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
ALTER TABLE `shop`.`__pt_osc_add_new` ADD COLUMN state varchar(8) NOT NULL DEFAULT 'open';
CREATE TRIGGER `pt_osc_shop_pt_osc_add_ins` AFTER INSERT ON `shop`.`pt_osc_add` FOR EACH ROW
  REPLACE INTO `shop`.`__pt_osc_add_new` (`id`, `v`) VALUES (NEW.`id`, NEW.`v`);
INSERT INTO pt_osc_add VALUES (4, 'd');
INSERT LOW_PRIORITY IGNORE INTO `shop`.`__pt_osc_add_new` (`id`, `v`)
  SELECT `id`, `v` FROM `shop`.`pt_osc_add` LOCK IN SHARE MODE /*pt-online-schema-change 4242 copy table*/;
ANALYZE TABLE `shop`.`__pt_osc_add_new` /* pt-online-schema-change */;
RENAME TABLE `shop`.`pt_osc_add` TO `shop`.`_pt_osc_add_old`, `shop`.`__pt_osc_add_new` TO `shop`.`pt_osc_add`;
DROP TABLE IF EXISTS `shop`.`_pt_osc_add_old`;
DROP TRIGGER IF EXISTS `shop`.`pt_osc_shop_pt_osc_add_ins`;
UPDATE pt_osc_add SET state = 'closed' WHERE id = 2;
