/** The JSON records that AWS DMS writes to Kafka. */
package io.tailrace.decode.dmsjson;
