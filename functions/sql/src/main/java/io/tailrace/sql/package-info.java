/**
 * The JDBC destination: its transactions, its locks, and how it finds the rows that a table
 * refuses.
 */
package io.tailrace.sql;
