/** The SQL that is run in a MySQL or MariaDB source. */
package io.tailrace.source.mysql;
