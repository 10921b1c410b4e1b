/** Reads and writes JSON values without losing a digit. */
package io.tailrace.json;
