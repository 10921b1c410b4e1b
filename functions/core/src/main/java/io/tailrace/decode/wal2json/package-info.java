/** The output of PostgreSQL's wal2json plugin. */
package io.tailrace.decode.wal2json;
