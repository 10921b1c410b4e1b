/**
 * Turns events and files into changes. Decoders only emit, and never write. A {@link
 * io.tailrace.decode.Trigger} finds the records of an event, a {@code connect.Serialization} parses
 * their bytes, and a {@code format.ChangeFormat} reads the change in what was parsed.
 */
package io.tailrace.decode;
