-- Prisma's draft for a changed field drops the column and adds it again, which moves it to the end.
-- tables: PrismaUser
-- events: flag

CREATE TABLE "PrismaUser" ("id" INTEGER NOT NULL, "role" TEXT NOT NULL, "createdAt" TIMESTAMP(3) NOT NULL,
  CONSTRAINT "PrismaUser_pkey" PRIMARY KEY ("id"));
INSERT INTO "PrismaUser" VALUES (1, 'boss', '2024-01-01 10:00:00.123'), (2, 'guest', '2024-01-02');

-- step
ALTER TABLE "PrismaUser" DROP COLUMN "role",
ADD COLUMN     "role" TEXT NOT NULL DEFAULT 'USER';
INSERT INTO "PrismaUser" VALUES (3, '2024-01-03', 'ADMIN');
