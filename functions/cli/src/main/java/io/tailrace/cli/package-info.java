/** The commands of {@code tailrace}. */
package io.tailrace.cli;
