/** The cache that keeps memory flat however many tables and schemas pass. */
package io.tailrace.cache;
