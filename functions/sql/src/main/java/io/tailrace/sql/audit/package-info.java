/** What a database's catalog shows about its fitness as a source or a destination. */
package io.tailrace.sql.audit;
