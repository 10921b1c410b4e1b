/** What each database must provide, and the statements that they share. */
package io.tailrace.sql.dialect;
