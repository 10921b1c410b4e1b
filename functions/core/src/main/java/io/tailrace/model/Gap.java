package io.tailrace.model;

import java.util.Locale;

/**
 * A sign that a table may differ from its source, in a way that only the source can settle.
 *
 * @param subject tells gaps of one kind apart, such as a file's location. Only its digest is
 *     stored.
 * @param detail says what was seen, and holds no row value
 */
public record Gap(Kind kind, String subject, String detail) {
  /** The kinds of gap. Their names are stored, and shown in lower case. */
  public enum Kind {
    /** A row has a value that the source never sent. */
    MISSING_VALUE,
    /** A delete or an update found no equal row in a keyless table. */
    UNMATCHED_DELETE,
    /** A file was announced, and was gone before it could be read. */
    VANISHED_FILE,
    /** A change does not truly say which row it replaces. */
    UNKNOWN_KEY,
    /** A snapshot or a load came over existing rows, and cannot say which of them are gone. */
    NEW_SNAPSHOT,
    /** A row was changed whose insert or snapshot never came. */
    JOINED_MIDSTREAM,
    /** The source's values may have been altered on their way here. */
    INEXACT_VALUE,
    /** The source's schema changed in a way that its rows do not show. */
    SCHEMA_CHANGE,
    /** Two equal records may be two changes, or one change sent twice. */
    UNCERTAIN_REPEAT,
    /** A repair is under way, or could not finish. */
    UNFINISHED_REPAIR,
    /** Rows were removed from the table by someone else. */
    ROWS_REMOVED;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
