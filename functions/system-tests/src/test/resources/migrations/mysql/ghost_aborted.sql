-- A gh-ost run is given up, and a later one makes a different change.
-- tables: ghost_aborted
-- formerly: _ghost_aborted_gho
-- events: follow

CREATE TABLE ghost_aborted (id int PRIMARY KEY, v varchar(20));
INSERT INTO ghost_aborted VALUES (1, 'a'), (2, 'b'), (3, 'c');

-- step
create /* gh-ost */ table `shop`.`_ghost_aborted_gho` like `shop`.`ghost_aborted`;
alter /* gh-ost */ table `shop`.`_ghost_aborted_gho` rename column v to w, add column n int default 1;
insert ignore into `_ghost_aborted_gho` (id, w) select id, v from ghost_aborted;
DELETE FROM ghost_aborted WHERE id = 2;

-- step
drop /* gh-ost */ table if exists `shop`.`_ghost_aborted_gho`;
create /* gh-ost */ table `shop`.`_ghost_aborted_gho` like `shop`.`ghost_aborted`;
alter /* gh-ost */ table `shop`.`_ghost_aborted_gho` add column n int default 2;
insert ignore into `_ghost_aborted_gho` (id, v) select id, v from ghost_aborted;

-- step
rename /* gh-ost */ table `ghost_aborted` to `_ghost_aborted_del`, `_ghost_aborted_gho` to `ghost_aborted`;
drop /* gh-ost */ table if exists `shop`.`_ghost_aborted_del`;
INSERT INTO ghost_aborted VALUES (4, 'd', 4);
