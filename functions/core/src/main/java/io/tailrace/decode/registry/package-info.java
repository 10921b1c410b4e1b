/**
 * The framings in which a key or value names its schema in a registry, and the cache of those
 * schemas.
 */
package io.tailrace.decode.registry;
