/** What capture needs from a database. Each database's own package supplies it. */
package io.tailrace.source.capture.dialect;
