/** The nouns that every other package shares: a change, its row and schema, and its position. */
package io.tailrace.model;
