/** PostgreSQL. */
package io.tailrace.sql.postgres;
