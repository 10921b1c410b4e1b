/** Lambda's Kafka events, and the records in them. */
package io.tailrace.decode.kafka;
