package io.tailrace.decode.dms;

import io.tailrace.decode.read.Place;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;

/**
 * Gives the lines of one file their positions.
 *
 * <p>A change sequence counts commit times and a file's name counts write times, which lag behind
 * by an unknown amount. So each has a scale of its own, as the log of another server would, and
 * changes on different scales are compared by commit time and then by write time. A first load
 * starts both scales. A reload has a write time only: DMS holds back the changes made during a load
 * and writes them after it, however early they were committed.
 *
 * @param major the write time as digits, 0 for a first load, the place of a plain file, or the
 *     first offset in a file of a topic
 * @param written the write time in epoch milliseconds, or 0
 */
record FileOrder(Scale scale, long major, long minor, long written, int stream) {
  /** What places a file among the others. */
  enum Scale {
    ARRIVAL,
    PLAIN,
    TOPIC,
    FIRST_LOAD,
    RELOAD,
    CHANGES
  }

  private static final int LOG = Position.id("dms");
  private static final int PLAIN_LOG = Position.id("plain files");
  private static final int ANY_SCALE = 0;
  private static final int BY_SEQUENCE = 1;
  private static final int BY_WRITE_TIME = 2;
  private static final int SEQUENCE_MAJOR_DIGITS = 17;

  /** A file with no place in any history, so that the last to arrive wins. */
  static FileOrder ofUnordered(FileStamp file) {
    return new FileOrder(Scale.ARRIVAL, 0, 0, 0, Position.id(file.contentName()));
  }

  /** A plain file. Its content decides between two that were given one place at the same time. */
  static FileOrder ofPlain(FileStamp file, long place, long written) {
    int stream = Position.id(file.contentName());
    return new FileOrder(Scale.PLAIN, place, Integer.toUnsignedLong(stream), written, stream);
  }

  static FileOrder ofTopic(TopicFile file) {
    return new FileOrder(Scale.TOPIC, file.offset(), 0, 0, Position.id(file.stream()));
  }

  /** A load file, where {@code reloaded} is 0 for the first load. */
  static FileOrder ofLoad(FileName name, FileStamp file, long reloaded) {
    long minor = (long) (name.part().hashCode() & Integer.MAX_VALUE) << 32 | name.number();
    int stream = Position.id(name.part() + name.counter() + file.sample() + reloaded);
    return reloaded == 0
        ? new FileOrder(Scale.FIRST_LOAD, 0, minor, 0, stream)
        : new FileOrder(Scale.RELOAD, digits(reloaded), minor, reloaded, stream);
  }

  /** A file of changes, where {@code edition} orders files that had the same name. */
  static FileOrder ofChanges(FileName name, FileStamp file, long written, long edition) {
    int stream = Position.id(name.counter() + file.sample());
    return new FileOrder(Scale.CHANGES, digits(written), edition, written, stream);
  }

  /** Lies before every line of every file of this reload. */
  Position startOfReload() {
    Log log = new Log(LOG, BY_WRITE_TIME, major, 0, 0, Grade.ABSOLUTE);
    return new Position(log, Position.UNKNOWN, 0, 0, emitted(), 0);
  }

  Position position(long line, String timestamp, String sequence) {
    return switch (scale) {
      case ARRIVAL -> new Position(null, Position.UNKNOWN, stream, line, Position.UNKNOWN, 0);
      case PLAIN ->
          at(
              new Log(PLAIN_LOG, ANY_SCALE, major, minor, line, Grade.ABSOLUTE),
              Position.UNKNOWN,
              line);
      case TOPIC ->
          new Position(null, Position.UNKNOWN, stream, major + line - 1, Position.UNKNOWN, 0);
      case FIRST_LOAD -> at(byLine(ANY_SCALE, line), Position.UNKNOWN, line);
      case RELOAD -> at(byLine(BY_WRITE_TIME, line), Position.UNKNOWN, line);
      case CHANGES ->
          at(
              Marks.isSequence(sequence) ? bySequence(sequence) : byLine(BY_WRITE_TIME, line),
              timestamp.isEmpty() ? written * 1000 : Place.micros(timestamp),
              line);
    };
  }

  private Position at(Log log, long time, long line) {
    return new Position(log, time, stream, line, emitted(), 0);
  }

  private long emitted() {
    return TimeUnit.MILLISECONDS.toNanos(written);
  }

  private Log byLine(int server, long line) {
    return new Log(LOG, server, major, minor, line, Grade.ABSOLUTE);
  }

  private static Log bySequence(String sequence) {
    return new Log(
        LOG,
        BY_SEQUENCE,
        Long.parseLong(sequence, 0, SEQUENCE_MAJOR_DIGITS, 10),
        Long.parseLong(sequence, SEQUENCE_MAJOR_DIGITS, Marks.SEQUENCE_LENGTH, 10),
        0,
        Grade.ABSOLUTE);
  }

  private static long digits(long millis) {
    return Long.parseLong(
        FileName.DIGITS.format(Instant.ofEpochMilli(millis).atZone(ZoneOffset.UTC)));
  }
}
