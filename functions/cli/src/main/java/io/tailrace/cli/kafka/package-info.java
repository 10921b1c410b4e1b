/** Packs Kafka records into the events that Lambda would send. */
package io.tailrace.cli.kafka;
