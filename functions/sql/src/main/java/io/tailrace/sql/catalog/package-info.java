/** Tailrace's own tables in the destination. */
package io.tailrace.sql.catalog;
