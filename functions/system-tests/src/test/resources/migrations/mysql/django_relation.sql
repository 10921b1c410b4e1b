-- Django adds a foreign key, renames a field that has an index, and then renames the model.
-- tables: blog_author, blog_article
-- formerly: blog_post
-- events: follow

CREATE TABLE `blog_author` (`id` bigint AUTO_INCREMENT NOT NULL PRIMARY KEY, `name` varchar(100) NOT NULL);
CREATE TABLE `blog_post` (`id` bigint AUTO_INCREMENT NOT NULL PRIMARY KEY, `title` varchar(100) NOT NULL UNIQUE);
INSERT INTO blog_author VALUES (1, 'a');
INSERT INTO blog_post VALUES (1, 'one'), (2, 'two'), (3, 'three');

-- step
ALTER TABLE `blog_post` ADD COLUMN `author_id` bigint DEFAULT 1 NOT NULL , ADD CONSTRAINT
  `blog_post_author_id_dd7a8485_fk_blog_author_id` FOREIGN KEY (`author_id`) REFERENCES `blog_author`(`id`);
ALTER TABLE `blog_post` ALTER COLUMN `author_id` DROP DEFAULT;
ALTER TABLE `blog_post` RENAME COLUMN `title` TO `headline`;
RENAME TABLE `blog_post` TO `blog_article`;
INSERT INTO blog_article VALUES (4, 'four', 1);
DELETE FROM blog_article WHERE id = 2;
