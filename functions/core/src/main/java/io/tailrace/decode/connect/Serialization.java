package io.tailrace.decode.connect;

/** Parses the bytes of a key or value. Every serialisation gives the tree that JSON would. */
public interface Serialization {
  /** Throws {@code InvalidValue} or {@code Unreadable} for bytes that it cannot read. */
  ConnectValue read(byte[] bytes);
}
