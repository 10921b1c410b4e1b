/** Reads the records of Debezium's schema-change topic, and the DDL in them. */
package io.tailrace.decode.ddl;
