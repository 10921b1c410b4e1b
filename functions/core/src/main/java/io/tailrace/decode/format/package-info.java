/** Tells which change format a parsed record has, however it arrived and was serialised. */
package io.tailrace.decode.format;
