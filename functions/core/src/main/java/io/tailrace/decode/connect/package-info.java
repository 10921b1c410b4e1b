/** Kafka Connect's schemas and types. */
package io.tailrace.decode.connect;
