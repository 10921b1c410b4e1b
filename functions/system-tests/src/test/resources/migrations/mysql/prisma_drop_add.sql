-- Prisma's draft for a changed field drops the column and adds it again in one ALTER.
-- tables: PrismaUser
-- events: follow

CREATE TABLE `PrismaUser` (`id` INTEGER NOT NULL AUTO_INCREMENT, `role` VARCHAR(191) NOT NULL,
  `bio` VARCHAR(191) NULL, PRIMARY KEY (`id`)) DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci;
INSERT INTO PrismaUser VALUES (1, 'boss', 'a'), (2, 'guest', 'b');

-- step
/*
  Warnings:

  - You are about to drop the column `bio` on the `PrismaUser` table. All the data in the column will be lost.
*/
ALTER TABLE `PrismaUser` DROP COLUMN `bio`,
    DROP COLUMN `role`,
    ADD COLUMN `aboutMe` VARCHAR(191) NULL,
    ADD COLUMN `role` VARCHAR(191) NOT NULL DEFAULT 'USER';
INSERT INTO PrismaUser (aboutMe, role) VALUES ('c', 'ADMIN');
