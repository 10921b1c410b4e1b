/** Opens the files and topics that a command is given. */
package io.tailrace.cli.input;
