/** The bytes that Tailrace stores beside rows. A change here is a change of the storage format. */
package io.tailrace.storage;
