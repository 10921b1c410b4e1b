/** Opens a file in flat memory, and resumes it where an earlier invocation stopped. */
package io.tailrace.decode.file;
