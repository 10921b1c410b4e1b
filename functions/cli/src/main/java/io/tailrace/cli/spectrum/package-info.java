/** The {@code spectrum} commands. */
package io.tailrace.cli.spectrum;
