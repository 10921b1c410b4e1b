package io.tailrace.storage;

/** Whether a read keeps others from changing the rows that it finds. */
public enum Locking {
  NONE,
  FOR_UPDATE
}
