/** Compares a copy with its source, and repairs it. */
package io.tailrace.source.verify;
