/** Says what a source, its connector, the rules and a destination would lose, before they run. */
package io.tailrace.source.doctor;
