/** Settings from the environment, and text that is safe to show. */
package io.tailrace.config;
