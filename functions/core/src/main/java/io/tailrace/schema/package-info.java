/** Describes destination tables, plans their DDL, and fits values to their columns. */
package io.tailrace.schema;
