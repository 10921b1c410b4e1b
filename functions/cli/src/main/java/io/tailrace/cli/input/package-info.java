/** Opens the files, events and pipes that a command is given. */
package io.tailrace.cli.input;
