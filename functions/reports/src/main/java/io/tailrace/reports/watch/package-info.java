/** Watches DMS tasks and the stack's own triggers. */
package io.tailrace.reports.watch;
