package io.tailrace.engine;

/** The destination failed. The message holds no row value, and no driver's error is attached. */
public final class DestinationException extends RuntimeException {
  /** What a failure says about the next try. */
  public enum Fault {
    /** The transaction took too little care, and the next will take more. Try again at once. */
    CONFLICT,
    /** Like a conflict, but a table may also have changed since it was described. */
    TABLE_IN_DOUBT,
    /** A deadlock, or a table that changed. Try again soon. */
    CONTENTION,
    /** A lock was not granted in time. Let others have the table for a while, and try again. */
    BUSY,
    /** The server is widening or indexing a large table. Wait for as long as that takes. */
    REBUILDING,
    /** The error does not say whose fault it is, so only trying can tell. */
    UNKNOWN,
    /** The database is down, full or read-only. It may be back in a moment. */
    UNAVAILABLE,
    /** The login or the address is wrong, or time has run out. Trying again will not help. */
    PERMANENT,
    /** The table refuses this row or this DDL, and always will. */
    REFUSED,
    /**
     * A check, a foreign key or a trigger refuses this row. No race between writers causes that.
     */
    CONSTRAINT;

    /** Whether one table has to wait, while the others can be written. */
    public boolean isWait() {
      return this == BUSY || this == REBUILDING;
    }

    public boolean isRefusal() {
      return this == REFUSED || this == CONSTRAINT;
    }
  }

  private final Fault fault;

  public DestinationException(Fault fault, String description) {
    super(description.replaceFirst("\\.$", ""), null, false, false);
    this.fault = fault;
  }

  public Fault fault() {
    return fault;
  }

  public DestinationException as(Fault other) {
    return new DestinationException(other, String.valueOf(getMessage()));
  }
}
