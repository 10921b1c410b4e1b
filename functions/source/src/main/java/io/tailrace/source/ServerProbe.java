package io.tailrace.source;

import io.tailrace.model.SourceTable;
import io.tailrace.storage.Floor;

/**
 * What a source's server says about its log and its tables. A read-only login can ask all of it.
 */
public interface ServerProbe {

  /** Tells this database from others with the same tables. A failover may change it. */
  String identity();

  /** Where the log stands now. It has no place if the log is off or the login may not ask. */
  Floor floor();

  /** Gives commits that are in the log a moment to become visible, and says whether they have. */
  boolean awaitCommits(SourceTable table) throws InterruptedException;

  /**
   * Gives the writes that capture's triggers have recorded a moment to end, and says if they have.
   */
  boolean awaitCapturedWrites(SourceTable table) throws InterruptedException;

  /** Changes when the table is replaced, rewritten or altered, which its events may not show. */
  String fingerprint(SourceTable table);
}
