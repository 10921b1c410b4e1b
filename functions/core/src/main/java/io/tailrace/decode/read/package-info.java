/** What every format uses to build rows and schemas. */
package io.tailrace.decode.read;
