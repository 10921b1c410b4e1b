/** Captures changes by trigger or by timestamp, where there is no log to read. */
package io.tailrace.source.capture;
