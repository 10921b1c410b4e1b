-- Names need quotes, and comments and strings hold words that look like clauses.
-- tables: order lines
-- events: follow

CREATE TABLE `order lines` (id int PRIMARY KEY, `key` varchar(20), `unit, net` int, `column` int);
INSERT INTO `order lines` VALUES (1, 'a', 1, 10), (2, 'b', 2, 20);

-- step
/* ApplicationName=DBeaver 24.1 - SQLEditor <Script.sql> */ alter table `shop` . `order lines` -- DROP COLUMN `key`
  rename column `key` to `größe`, # , DROP `column`
  change `unit, net` `unit (net)` int comment 'was: CHANGE a b, DROP COLUMN id',
  /* drop column `column`, */
  add `default` varchar(40) not null default 'it''s, "quoted" (twice); -- ok';
INSERT INTO `order lines` (id, `größe`) VALUES (3, 'c');
