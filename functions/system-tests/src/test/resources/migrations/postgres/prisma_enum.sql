-- Prisma removes an enum's value by moving the column to a new type, which takes the old one's name.
-- tables: PrismaOrder
-- events: follow

CREATE TYPE "Status" AS ENUM ('NEW', 'HELD', 'PAID');
CREATE TABLE "PrismaOrder" ("id" INTEGER PRIMARY KEY, "status" "Status" NOT NULL DEFAULT 'NEW');
INSERT INTO "PrismaOrder" VALUES (1, 'NEW'), (2, 'HELD'), (3, 'PAID');

-- step
UPDATE "PrismaOrder" SET "status" = 'NEW' WHERE "status" = 'HELD';

-- step
CREATE TYPE "Status_new" AS ENUM ('NEW', 'PAID');
ALTER TABLE "PrismaOrder" ALTER COLUMN "status" DROP DEFAULT;
ALTER TABLE "PrismaOrder" ALTER COLUMN "status" TYPE "Status_new" USING ("status"::text::"Status_new");
ALTER TYPE "Status" RENAME TO "Status_old";
ALTER TYPE "Status_new" RENAME TO "Status";
DROP TYPE "Status_old";
ALTER TABLE "PrismaOrder" ALTER COLUMN "status" SET DEFAULT 'NEW';
INSERT INTO "PrismaOrder" VALUES (4, 'PAID');
