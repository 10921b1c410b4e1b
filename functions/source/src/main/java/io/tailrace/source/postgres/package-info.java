/** The SQL that is run in a PostgreSQL source. */
package io.tailrace.source.postgres;
