/**
 * Reads Avro into the tree and the schema that Kafka Connect's JSON converter would have written,
 * so that every change format reads both alike.
 */
package io.tailrace.decode.avro;
