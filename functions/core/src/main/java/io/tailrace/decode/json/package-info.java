/** Files and streams of JSON records. */
package io.tailrace.decode.json;
