package io.tailrace.decode.debezium;

import io.tailrace.decode.read.Place;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An envelope's {@code source} block: which database the change is from, and where in its log. */
final class Source {
  /** The databases whose events need care of their own. */
  enum Connector {
    MYSQL,
    POSTGRES,
    MONGODB,
    SQL_SERVER,
    ORACLE,
    OTHER
  }

  private static final Pattern SQL_SERVER_LSN =
      Pattern.compile("([0-7]\\p{XDigit}{7}):(\\p{XDigit}{8}):(\\p{XDigit}{4})");

  private final Fields envelope;
  private final Fields source;
  private final Connector connector;
  private final String snapshot;

  Source(Fields envelope, Headers headers) {
    this.envelope = envelope;
    source = envelope.section("source");
    String named = source.text("connector");
    connector = connector(named.isEmpty() ? headers.connector() : named);
    Object phase = source.value("snapshot");
    snapshot = phase == null ? "false" : JsonValues.text(phase);
  }

  private Connector connector(String name) {
    return switch (name) {
      case "mysql", "mariadb" -> Connector.MYSQL;
      case "postgresql" -> Connector.POSTGRES;
      case "mongodb" -> Connector.MONGODB;
      case "sqlserver" -> Connector.SQL_SERVER;
      case "oracle" -> Connector.ORACLE;
      default -> guessConnector();
    };
  }

  private Connector guessConnector() {
    if (source.has("file")) {
      return Connector.MYSQL;
    } else if (source.has("lsn")) {
      return Connector.POSTGRES;
    }
    return source.has("collection") ? Connector.MONGODB : Connector.OTHER;
  }

  Connector connector() {
    return connector;
  }

  /** Debezium 1.x can call a snapshot's rows creates. */
  boolean isSnapshot() {
    String op = envelope.text("op");
    return op.equals("r") || (op.equals("c") && !snapshot.equals("false") && !snapshot.isEmpty());
  }

  Position position(Place place) {
    long emitted = nanos(envelope);
    long time = nanos(source);
    boolean read = isSnapshot();
    return place.position(
        log(read ? snapshotGrade() : null), (time == 0 && read ? emitted : time) / 1000, emitted);
  }

  private static long nanos(Fields block) {
    long nanos = block.count("ts_ns");
    nanos = nanos != 0 ? nanos : Place.scaled(block.count("ts_us"), 1000);
    return nanos != 0 ? nanos : Place.scaled(block.count("ts_ms"), 1_000_000);
  }

  /** An incremental snapshot is woven into the stream, so its rows rank as streamed ones. */
  private Grade snapshotGrade() {
    return switch (snapshot) {
      case "first", "first_in_data_collection" -> Grade.SNAPSHOT_START;
      case "incremental" -> Grade.SHARED;
      default -> Grade.SNAPSHOT;
    };
  }

  private @Nullable Log log(@Nullable Grade read) {
    return switch (connector) {
      case MYSQL -> binlog(read);
      case POSTGRES -> committed("postgresql", lastCommit(), source.count("lsn"), read);
      case ORACLE -> committed("oracle", source.count("commit_scn"), source.count("scn"), read);
      case SQL_SERVER -> sqlServerLog(read);
      case MONGODB -> read == null ? oplog() : null;
      case OTHER -> null;
    };
  }

  private @Nullable Log binlog(@Nullable Grade read) {
    String file = source.text("file");
    int dot = file.lastIndexOf('.');
    long pos = source.count("pos");
    if (dot < 0 || pos == 0) {
      return null;
    }
    Grade streamed = source.has("row") ? Grade.UNIQUE : Grade.SHARED;
    // A truncate repeats the row number of the event before it.
    long row = envelope.text("op").equals("t") ? 0 : source.count("row");
    return new Log(
        Position.id(file.substring(0, dot)),
        source.count("server_id"),
        JsonValues.count(file.substring(dot + 1)),
        pos,
        row,
        read == null ? streamed : read);
  }

  /** The first part of a sequence such as {@code ["44759784","44759928"]}. */
  private long lastCommit() {
    String sequence = source.text("sequence");
    int comma = sequence.indexOf(',');
    return sequence.startsWith("[\"") && comma > 3
        ? JsonValues.count(sequence.substring(2, comma - 1))
        : 0;
  }

  /** A log in which transactions interleave, so that the commit orders first. */
  private static @Nullable Log committed(
      String name, long commit, long change, @Nullable Grade read) {
    if (change == 0) {
      return null;
    } else if (read == Grade.SNAPSHOT || read == Grade.SNAPSHOT_START) {
      return new Log(Position.id(name), 0, change, 0, 0, read);
    }
    Grade grade = commit == 0 ? Grade.LOOSE : Grade.SHARED;
    return new Log(Position.id(name), 0, commit, change, 0, grade);
  }

  private @Nullable Log sqlServerLog(@Nullable Grade read) {
    Matcher lsn = SQL_SERVER_LSN.matcher(source.text("commit_lsn"));
    if (!lsn.matches()) {
      return null;
    }
    long block = Long.parseLong(lsn.group(1) + lsn.group(2), 16);
    long slot = Long.parseLong(lsn.group(3), 16);
    return new Log(Position.id("sqlserver"), 0, block, slot, 0, read == null ? Grade.SHARED : read);
  }

  private @Nullable Log oplog() {
    long seconds = source.count("ts_ms") / 1000;
    long order = source.count("ord");
    return seconds == 0 || order == 0
        ? null
        : new Log(Position.id("mongodb"), 0, seconds, order, 0, Grade.SHARED);
  }
}
