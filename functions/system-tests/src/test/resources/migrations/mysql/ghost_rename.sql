-- gh-ost renames a column, and keeps the old table under a name with a timestamp.
-- tables: ghost_rename
-- formerly: _ghost_rename_gho
-- events: follow

CREATE TABLE ghost_rename (id int PRIMARY KEY, v varchar(20));
INSERT INTO ghost_rename VALUES (1, 'a'), (2, 'b'), (3, 'c');

-- step
create /* gh-ost */ table `shop`.`_ghost_rename_gho` like `shop`.`ghost_rename`;
alter /* gh-ost */ table `shop`.`_ghost_rename_gho` change column v w varchar(20), add column n int not null default 3;
insert /* gh-ost `shop`.`ghost_rename` */ ignore into `shop`.`_ghost_rename_gho` (`id`, `w`)
  (select `id`, `v` from `shop`.`ghost_rename` force index (`PRIMARY`) lock in share mode);
INSERT INTO ghost_rename VALUES (4, 'd');
replace /* gh-ost `shop`.`_ghost_rename_gho` */ into `shop`.`_ghost_rename_gho` (`id`, `w`) values (4, 'd');

-- step
create /* gh-ost */ table `shop`.`_ghost_rename_20240601120000_del` (id int auto_increment primary key)
  engine=InnoDB comment='ghost-cut-over-sentry';
drop /* gh-ost */ table if exists `shop`.`_ghost_rename_20240601120000_del`;
rename /* gh-ost */ table `shop`.`ghost_rename` to `shop`.`_ghost_rename_20240601120000_del`,
  `shop`.`_ghost_rename_gho` to `shop`.`ghost_rename`;
INSERT INTO ghost_rename VALUES (5, 'e', 5);
DELETE FROM ghost_rename WHERE id = 3;
