package io.tailrace.reports.analyze;

import io.tailrace.model.Position;
import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import java.util.Optional;

/**
 * What the changes of one transaction share.
 *
 * @param groupedBy says how far that can be trusted, in words for the report
 */
record TransactionId(String server, String id, String groupedBy) {
  private static final int POSTGRES = Position.id("postgresql");
  private static final int WAL2JSON = Position.id("wal2json");
  private static final int MONGODB = Position.id("mongodb");
  private static final int DMS = Position.id("dms");

  /** The place in the log, where all changes that share it are surely of one transaction. */
  static Optional<TransactionId> ofLog(String server, Position position) {
    Log log = position.log();
    if (log == null || log.name() == DMS) {
      return Optional.empty();
    } else if ((log.name() == POSTGRES || log.name() == WAL2JSON) && log.major() != 0) {
      String lsn = "%X/%X".formatted(log.major() >>> 32, log.major() & 0xFFFFFFFFL);
      return Optional.of(new TransactionId(server, lsn, "commit LSN"));
    } else if (log.grade() == Grade.UNIQUE && log.minor() == 0) {
      String message = "message " + Integer.toHexString(log.name());
      return Optional.of(new TransactionId(server, message, "wal2json message"));
    }
    String groupedBy =
        log.name() == MONGODB
            ? "oplog position"
            : "log position, which splits a transaction of several statements or many rows";
    return Optional.of(new TransactionId(server, log.major() + ":" + log.minor(), groupedBy));
  }

  /** Nothing when the only time is that at which a file was written. */
  static Optional<TransactionId> ofTime(String server, Position position) {
    long time = position.time();
    if (time == Position.UNKNOWN || time == position.sent() / 1000) {
      return Optional.empty();
    }
    String id = "%s.%06d".formatted(Timeline.text(time), Math.floorMod(time, 1_000_000));
    return Optional.of(
        new TransactionId(server, id, "commit time, which joins transactions that share one"));
  }
}
