/** What the names and lines of files mean: those of AWS DMS, of Kafka Connect, and plain ones. */
package io.tailrace.decode.dms;
