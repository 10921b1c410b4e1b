package io.tailrace.decode.read;

import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Origin;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Log;
import io.tailrace.model.Position.Phase;
import io.tailrace.model.SourceTable;
import io.tailrace.model.ValueParser;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a topic or file tells about a record, whatever the record itself says.
 *
 * @param sent Kafka's timestamp or the file's, in epoch nanoseconds
 * @param table the table that the name of the topic or file suggests
 */
public record Place(
    Origin origin, int stream, long offset, long sent, int run, @Nullable SourceTable table) {

  /** The position of a streamed change. */
  public Position position(@Nullable Log log, long time, long emitted) {
    return position(log, time, emitted, Phase.STREAMED);
  }

  public Position position(@Nullable Log log, long time, long emitted, Phase phase) {
    return new Position(log, time, stream, offset, emitted, sent, phase, run, null);
  }

  /** Moves a time to a finer unit. One that is out of range proves nothing, so it is unknown. */
  public static long scaled(long time, long factor) {
    return time <= 0 || time > Long.MAX_VALUE / factor ? Position.UNKNOWN : time * factor;
  }

  /** A timestamp in epoch microseconds. A row does not depend on it, so a bad one is unknown. */
  public static long micros(String timestamp) {
    try {
      Instant time = (Instant) ValueParser.parse(timestamp, ColumnType.INSTANT);
      long nanos = scaled(time.getEpochSecond(), 1_000_000_000);
      return nanos == Position.UNKNOWN ? nanos : nanos / 1000 + time.getNano() / 1000;
    } catch (InvalidValue e) {
      return Position.UNKNOWN;
    }
  }
}
