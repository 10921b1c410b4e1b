-- gh-ost adds a unique key, and its INSERT IGNORE leaves out the rows that break it.
-- tables: ghost_unique
-- formerly: _ghost_unique_gho
-- events: flag

CREATE TABLE ghost_unique (id int PRIMARY KEY, email varchar(20));
INSERT INTO ghost_unique VALUES (1, 'a'), (2, 'a'), (3, 'c');

-- step
create /* gh-ost */ table `_ghost_unique_gho` like `ghost_unique`;
alter /* gh-ost */ table `_ghost_unique_gho` add unique key by_email (email);
insert ignore into `_ghost_unique_gho` (id, email) select id, email from ghost_unique order by id;
rename /* gh-ost */ table `ghost_unique` to `_ghost_unique_del`, `_ghost_unique_gho` to `ghost_unique`;
drop /* gh-ost */ table if exists `_ghost_unique_del`;
INSERT INTO ghost_unique VALUES (4, 'd');
