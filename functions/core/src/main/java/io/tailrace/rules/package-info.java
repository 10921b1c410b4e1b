/** Reads the rules file, and by it filters, routes and masks each change. */
package io.tailrace.rules;
