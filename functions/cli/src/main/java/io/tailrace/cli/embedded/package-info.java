/** The PostgreSQL server that commands use when they are given no destination. */
package io.tailrace.cli.embedded;
