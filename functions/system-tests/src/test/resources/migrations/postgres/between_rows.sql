-- One deployment runs several migrations while the application writes, under names that need quotes.
-- tables: order lines
-- events: flag

CREATE TABLE "order lines" (id int PRIMARY KEY, "user" text);
INSERT INTO "order lines" VALUES (1, 'a');

-- step
INSERT INTO "order lines" VALUES (2, 'b');
ALTER TABLE "order lines" ADD "unit, net" int DEFAULT 5;
INSERT INTO "order lines" VALUES (3, 'c', NULL);
ALTER TABLE /* not DROP */ ONLY public."order lines" RENAME "user" TO "Größe";
INSERT INTO "order lines" VALUES (4, 'd', 4);
ALTER TABLE IF EXISTS "order lines" ADD COLUMN IF NOT EXISTS "user" text DEFAULT 'fresh';
INSERT INTO "order lines" VALUES (5, 'e', 5, NULL);
