/** Starts a database for the demo. */
package io.tailrace.cli.embedded;
