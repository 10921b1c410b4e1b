package io.tailrace.storage;

import io.tailrace.model.Position;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * The changes seen at one log position, as the rows of a PostgreSQL COPY or the statements of a
 * compressed MySQL transaction share one. Equal changes there are either twins or a restarted
 * connector's repeats. So they are counted for each run of the connector, and the table gets as
 * many as the fullest run had.
 */
public final class EqualInserts {
  /** No connector restarts this fast. */
  private static final long SAME_RUN_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** What a record turns out to be. */
  public enum Verdict {
    NEW,
    /** The very record that brought the change before. */
    REDELIVERED,
    /** Another record of a change that was taken. */
    REPEAT
  }

  private record Sighting(
      long content, int run, boolean runIsNamed, int stream, long offset, long sent) {}

  private final List<Sighting> seen;

  public EqualInserts() {
    seen = new ArrayList<>();
  }

  public EqualInserts(byte[] encoded) {
    BinaryCodec.In in = new BinaryCodec.In(encoded);
    seen =
        in.list(
            () ->
                new Sighting(
                    in.number(), in.count(), in.flag(), in.count(), in.number(), in.number()));
  }

  /** Records a change that may have twins. */
  public Verdict add(Position position, long content) {
    List<Sighting> equal = equalTo(content);
    for (int i = 0; i < equal.size(); i++) {
      Sighting other = equal.get(i);
      if (isSameRecord(position, other)) {
        boolean wasTaken = isNew(equal.subList(0, i), other.run());
        return wasTaken && isSameOffset(position, other) ? Verdict.REDELIVERED : Verdict.REPEAT;
      }
    }
    int run = position.run() != 0 ? position.run() : guessRun(position);
    note(position, content, run);
    return isNew(equal, run) ? Verdict.NEW : Verdict.REPEAT;
  }

  /** Records a change that is taken once, whichever records bring it. */
  public Verdict addOnce(Position position, long content) {
    List<Sighting> equal = equalTo(content);
    if (equal.isEmpty()) {
      note(position, content, position.run());
      return Verdict.NEW;
    }
    Sighting first = equal.get(0);
    return isSameRecord(position, first) && isSameOffset(position, first)
        ? Verdict.REDELIVERED
        : Verdict.REPEAT;
  }

  /** Whether it follows an equal change so soon, on so coarse a clock, that it may be a retry. */
  public boolean isUncertain(Position position, long content) {
    if (position.run() != 0 || position.hasPreciseEmission()) {
      return false;
    }
    List<Sighting> equal = equalTo(content);
    return equal.stream().noneMatch(other -> isSameRecord(position, other))
        && equal.stream()
            .anyMatch(other -> Math.abs(position.sent() - other.sent()) < SAME_RUN_NANOS);
  }

  private List<Sighting> equalTo(long content) {
    return seen.isEmpty()
        ? List.of()
        : seen.stream().filter(other -> other.content() == content).toList();
  }

  private void note(Position at, long content, int run) {
    seen.add(new Sighting(content, run, at.run() != 0, at.stream(), at.offset(), at.sent()));
  }

  private static boolean isNew(List<Sighting> equal, int run) {
    Map<Integer, Integer> byRun = new HashMap<>();
    equal.forEach(other -> byRun.merge(other.run(), 1, Integer::sum));
    return equal.isEmpty() || byRun.getOrDefault(run, 0) >= Collections.max(byRun.values());
  }

  private static boolean isSameRecord(Position position, Sighting other) {
    boolean sameSending = position.sent() == other.sent();
    return isSameOffset(position, other)
        ? sameSending || position.emitted() == Position.UNKNOWN
        : sameSending && position.hasPreciseEmission();
  }

  private static boolean isSameOffset(Position position, Sighting other) {
    return position.stream() == other.stream() && position.offset() == other.offset();
  }

  /** The rows of one log record are sent within moments, and in a partition one after another. */
  private int guessRun(Position position) {
    for (Sighting other : seen) {
      long gap = Math.abs(position.sent() - other.sent());
      boolean adjoins =
          position.stream() != other.stream() || Math.abs(position.offset() - other.offset()) == 1;
      if (!other.runIsNamed()
          && gap < SAME_RUN_NANOS
          && (adjoins || position.hasPreciseEmission())) {
        return other.run();
      }
    }
    return seen.size() + 1;
  }

  public byte[] encode() {
    BinaryCodec.Out out = new BinaryCodec.Out();
    return out.list(
            seen,
            s ->
                out.number(s.content())
                    .id(s.run())
                    .flag(s.runIsNamed())
                    .id(s.stream())
                    .number(s.offset())
                    .number(s.sent()))
        .bytes();
  }
}
