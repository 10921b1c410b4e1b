/** Writes a report in the format that was asked for. */
package io.tailrace.cli.report;
