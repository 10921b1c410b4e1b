/**
 * Turns the records of a Kafka event or a file into changes. Decoders only emit, and never write.
 */
package io.tailrace.decode;
