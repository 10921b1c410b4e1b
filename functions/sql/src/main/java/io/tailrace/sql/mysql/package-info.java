/** MySQL and MariaDB. */
package io.tailrace.sql.mysql;
