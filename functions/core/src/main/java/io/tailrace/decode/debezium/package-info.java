/** Debezium's envelopes and flat rows, with their keys and positions. */
package io.tailrace.decode.debezium;
