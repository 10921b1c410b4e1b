package io.tailrace.decode.debezium;

import io.tailrace.decode.debezium.SourceBlock.Connector;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import io.tailrace.model.Position.Phase;
import io.tailrace.model.Position.Step;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a record's place in its database's log from the {@code source} block.
 *
 * @param unplaced the record's position, but for the log
 */
record SourceLog(Fields source, boolean rowless, Position unplaced) {
  /** SQL Server's and Db2's LSN, and Oracle's redo address. */
  private static final Pattern ADDRESS =
      Pattern.compile(
          " *(?:0x)?([0-7]?\\p{XDigit}{1,7})[:.](\\p{XDigit}{8})[:.]([0-7]?\\p{XDigit}{1,15}) *");

  private static final Pattern MARIADB_GTID = Pattern.compile("(\\d+)-\\d+-(\\d+)");

  Position position(Connector connector) {
    return switch (connector) {
      case MYSQL -> binlog();
      case POSTGRES -> postgres();
      case ORACLE -> oracle();
      case SQL_SERVER -> sqlServer();
      // The snapshots of these three do not reliably say where they were read.
      case MONGODB -> unplaced.isRead() ? unplaced : oplog();
      case DB2 -> unplaced.isRead() ? unplaced : db2();
      case INFORMIX -> unplaced.isRead() ? unplaced : informix();
      case OTHER -> unplaced;
    };
  }

  /** An incremental snapshot is woven into the stream, so its rows rank as streamed ones. */
  private Grade gradeOr(Grade streamed) {
    return switch (unplaced.phase()) {
      case FIRST_ROW -> Grade.SNAPSHOT_START;
      case SNAPSHOT, LAST_ROW -> Grade.SNAPSHOT;
      case INCREMENTAL -> Grade.SHARED;
      case STREAMED -> streamed;
    };
  }

  private Position binlog() {
    String file = source.text("file");
    int dot = file.lastIndexOf('.');
    long pos = source.count("pos");
    // A truncate or DDL repeats the row number of the event before it.
    long row = rowless ? 0 : source.count("row");
    String gtid = source.text("gtid");
    Matcher mariaDb = gtid.isEmpty() || unplaced.isRead() ? null : MARIADB_GTID.matcher(gtid);
    long transaction =
        mariaDb != null && mariaDb.matches() ? JsonValues.count(mariaDb.group(2)) : 0;
    if (dot < 0 || pos == 0) {
      // Since 11.4, MariaDB leaves the position out of the events inside a transaction.
      if (mariaDb == null || transaction == 0) {
        return unplaced;
      }
      int domain = Position.id("mariadb " + mariaDb.group(1));
      return unplaced.at(new Log(domain, 0, 0, transaction, row, Grade.RECOUNTED), null);
    }
    int name = Position.id(file.substring(0, dot));
    long server = source.count("server_id");
    long number = JsonValues.count(file.substring(dot + 1));
    Grade grade = gradeOr(source.has("row") ? Grade.UNIQUE : Grade.SHARED);
    Log plain = new Log(name, server, number, pos, row, grade);
    if (grade != Grade.UNIQUE) {
      return unplaced.at(plain);
    }
    Step step = transaction == 0 ? null : new Step(0, transaction, 0);
    return unplaced.at(new Log(name, server, number, pos, step, row, Grade.RECOUNTED), plain);
  }

  private Position postgres() {
    // It looks like ["44759784","44759928"]: the commit before, and then this change.
    String sequence = source.text("sequence");
    int comma = sequence.indexOf(',');
    long commit = comma < 0 ? 0 : quoted(sequence, 1, comma);
    long lsn = source.count("lsn");
    if (lsn == 0 && comma >= 0 && unplaced.phase() == Phase.INCREMENTAL) {
      Log log = committed("postgresql", commit, quoted(sequence, comma + 1, sequence.length() - 1));
      return log == null ? unplaced : unplaced.at(log, null);
    }
    return unplaced.at(committed("postgresql", commit, lsn));
  }

  private static long quoted(String text, int from, int to) {
    return to - from > 2 && text.charAt(from) == '"'
        ? JsonValues.count(text.substring(from + 1, to - 1))
        : 0;
  }

  private Position oracle() {
    Log log = committed("oracle", source.count("commit_scn"), source.count("scn"));
    if (log == null || unplaced.isRead()) {
      return unplaced.at(log);
    }
    Step step = address("rs_id", source.count("ssn"));
    return unplaced.at(new Log(log.name(), 0, log.major(), log.minor(), step, 0, log.grade()), log);
  }

  /** A log in which transactions interleave, so that the commit orders first. */
  private @Nullable Log committed(String name, long commit, long change) {
    if (change == 0) {
      return null;
    } else if (unplaced.isSnapshot()) {
      return new Log(Position.id(name), 0, change, 0, 0, gradeOr(Grade.SHARED));
    }
    Grade grade = commit == 0 ? Grade.LOOSE : Grade.SHARED;
    return new Log(Position.id(name), 0, commit, change, 0, grade);
  }

  private Position sqlServer() {
    Step commit = address("commit_lsn", 0);
    if (commit == null) {
      return unplaced;
    }
    int name = Position.id("sqlserver");
    Log plain = new Log(name, 0, commit.high(), commit.low(), 0, gradeOr(Grade.SHARED));
    Step step = unplaced.isRead() ? null : address("change_lsn", source.count("event_serial_no"));
    return step == null
        ? unplaced.at(plain)
        : unplaced.at(new Log(name, 0, commit.high(), commit.low(), step, 0, Grade.UNIQUE), plain);
  }

  private Position db2() {
    Step commit = address("commit_lsn", 0);
    Step step = address("change_lsn", 0);
    return commit == null || step == null ? unplaced : exactly("db2", commit, step);
  }

  private Position informix() {
    long commit = source.count("commit_lsn");
    long change = source.count("change_lsn");
    return commit == 0 || change == 0
        ? unplaced
        : exactly("informix", new Step(0, commit, 0), new Step(0, change, 0));
  }

  private Position exactly(String name, Step commit, Step step) {
    return unplaced.at(
        new Log(Position.id(name), 0, commit.high(), commit.low(), step, 0, Grade.UNIQUE), null);
  }

  private @Nullable Step address(String field, long serial) {
    Matcher parts = ADDRESS.matcher(source.text(field));
    if (!parts.matches()) {
      return null;
    }
    long high = Long.parseLong(parts.group(1) + parts.group(2), 16);
    return new Step(high, Long.parseLong(parts.group(3), 16), serial);
  }

  /** All changes of a transaction share their place. */
  private Position oplog() {
    long millis = source.count("ts_ms");
    long order = source.count("ord");
    if (millis < 1000 || order == 0) {
      return unplaced;
    }
    Log byCluster = new Log(Position.id("mongodb"), 0, millis / 1000, order, 0, Grade.SHARED);
    if (millis % 1000 == 0 && millis != source.count("wallTime")) {
      return unplaced.at(byCluster, byCluster);
    }
    // This is the wall clock, whose seconds are not those in which the cluster counts its ord.
    Log byWall = new Log(Position.id("mongodb wall"), 0, 0, millis, order, Grade.RECOUNTED);
    return unplaced.at(byWall, byCluster);
  }
}
