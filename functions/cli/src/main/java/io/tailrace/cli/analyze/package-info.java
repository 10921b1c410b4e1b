/** The {@code analyze} command. */
package io.tailrace.cli.analyze;
