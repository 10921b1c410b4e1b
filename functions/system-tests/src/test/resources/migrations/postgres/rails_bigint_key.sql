-- A key outgrows int: a bigint column is backfilled, and then the two swap names.
-- tables: rails_bigint_key
-- events: flag

CREATE TABLE "rails_bigint_key" ("id" integer PRIMARY KEY, "v" character varying);
INSERT INTO rails_bigint_key VALUES (1, 'a'), (2, 'b'), (3, 'c');

-- step
ALTER TABLE "rails_bigint_key" ADD "id_convert_to_bigint" bigint DEFAULT 0 NOT NULL;
UPDATE rails_bigint_key SET id_convert_to_bigint = id;
CREATE UNIQUE INDEX CONCURRENTLY "rails_bigint_key_new" ON "rails_bigint_key" ("id_convert_to_bigint");

-- step
ALTER TABLE "rails_bigint_key" RENAME COLUMN "id" TO "id_tmp";
ALTER TABLE "rails_bigint_key" RENAME COLUMN "id_convert_to_bigint" TO "id";
ALTER TABLE "rails_bigint_key" RENAME COLUMN "id_tmp" TO "id_convert_to_bigint";
ALTER TABLE "rails_bigint_key" DROP CONSTRAINT "rails_bigint_key_pkey",
  ADD CONSTRAINT "rails_bigint_key_pkey" PRIMARY KEY USING INDEX "rails_bigint_key_new";
ALTER TABLE "rails_bigint_key" DROP COLUMN "id_convert_to_bigint";
INSERT INTO rails_bigint_key (id, v) VALUES (3000000000, 'd');
DELETE FROM rails_bigint_key WHERE id = 2;
