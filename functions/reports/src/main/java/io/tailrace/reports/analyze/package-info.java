/** Describes a stream of changes before it is applied. */
package io.tailrace.reports.analyze;
