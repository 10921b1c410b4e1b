/** Work on other threads, for the few places that overlap reading, writing and waiting. */
package io.tailrace.concurrent;
