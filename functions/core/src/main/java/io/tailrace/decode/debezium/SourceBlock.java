package io.tailrace.decode.debezium;

import io.tailrace.decode.read.Place;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Phase;

/** An envelope's {@code source} block: which database the change is from, and where in its log. */
final class SourceBlock {
  /** The databases whose events need care of their own. */
  enum Connector {
    MYSQL,
    POSTGRES,
    MONGODB,
    SQL_SERVER,
    ORACLE,
    DB2,
    INFORMIX,
    OTHER
  }

  private final Fields envelope;
  private final Fields source;
  private final Connector connector;
  private final String snapshot;

  SourceBlock(Fields envelope, Headers headers) {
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
      case "db2" -> Connector.DB2;
      case "informix" -> Connector.INFORMIX;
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
    Phase phase = phase();
    long micros = (time == 0 && phase != Phase.STREAMED ? emitted : time) / 1000;
    Position unplaced = place.position(null, micros, emitted, phase);
    boolean rowless = envelope.text("op").equals("t") || envelope.has("tableChanges");
    return new SourceLog(source, rowless, unplaced).position(connector);
  }

  private static long nanos(Fields block) {
    long nanos = block.count("ts_ns");
    nanos = nanos != 0 ? nanos : Place.scaled(block.count("ts_us"), 1000);
    return nanos != 0 ? nanos : Place.scaled(block.count("ts_ms"), 1_000_000);
  }

  private Phase phase() {
    if (!isSnapshot()) {
      return Phase.STREAMED;
    }
    return switch (snapshot) {
      case "first", "first_in_data_collection" -> Phase.FIRST_ROW;
      case "last", "last_in_data_collection" -> Phase.LAST_ROW;
      case "incremental" -> Phase.INCREMENTAL;
      default -> Phase.SNAPSHOT;
    };
  }
}
