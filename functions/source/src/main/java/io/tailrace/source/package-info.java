/** Reads a source database's catalog and rows. */
package io.tailrace.source;
