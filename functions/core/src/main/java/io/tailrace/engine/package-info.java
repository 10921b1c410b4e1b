/**
 * Fills batches, commits them to a {@link io.tailrace.engine.Destination} by a deadline, and
 * reports.
 */
package io.tailrace.engine;
