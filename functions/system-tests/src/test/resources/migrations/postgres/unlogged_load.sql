-- A table is made unlogged for a bulk load, so the load has no events.
-- tables: unlogged_load
-- events: blind

CREATE TABLE unlogged_load (id int PRIMARY KEY, v text);
INSERT INTO unlogged_load VALUES (1, 'a'), (2, 'b');

-- step
ALTER TABLE unlogged_load SET UNLOGGED;
INSERT INTO unlogged_load VALUES (3, 'c'), (4, 'd');
DELETE FROM unlogged_load WHERE id = 1;
ALTER TABLE unlogged_load SET LOGGED;
UPDATE unlogged_load SET v = 'C' WHERE id = 3;
