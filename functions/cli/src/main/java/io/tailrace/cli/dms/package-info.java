/** The {@code dms} commands. */
package io.tailrace.cli.dms;
