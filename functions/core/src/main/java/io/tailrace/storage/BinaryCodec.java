package io.tailrace.storage;

import io.tailrace.model.Position;
import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import io.tailrace.model.Position.Phase;
import io.tailrace.model.Position.Step;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of positions and markers: numbers in as few bytes as they need, since every row
 * carries a position. It is part of the storage format.
 */
public final class BinaryCodec {
  private static final List<Grade> GRADES =
      List.of(
          Grade.UNIQUE,
          Grade.SHARED,
          Grade.LOOSE,
          Grade.SNAPSHOT,
          Grade.SNAPSHOT_START,
          Grade.ABSOLUTE,
          Grade.RECOUNTED);
  private static final List<Phase> PHASES =
      List.of(Phase.STREAMED, Phase.FIRST_ROW, Phase.SNAPSHOT, Phase.LAST_ROW, Phase.INCREMENTAL);

  // Format 1 starts a log, and so a position, with a number below 7. These announce more fields.
  private static final int WITH_STEP = 16;
  private static final int WITH_PHASE = 32;

  private BinaryCodec() {}

  /** Writes one stored value. */
  public static final class Out {
    private byte[] bytes = new byte[64];
    private int size;

    public Out number(long number) {
      room(10);
      long rest = number;
      while ((rest & ~0x7FL) != 0) {
        bytes[size++] = (byte) (rest | 0x80);
        rest >>>= 7;
      }
      bytes[size++] = (byte) rest;
      return this;
    }

    public Out flag(boolean flag) {
      return number(flag ? 1 : 0);
    }

    Out id(int id) {
      return number(Integer.toUnsignedLong(id));
    }

    Out text(String text) {
      return bytes(text.getBytes(StandardCharsets.UTF_8));
    }

    public Out bytes(byte[] encoded) {
      number(encoded.length).room(encoded.length);
      System.arraycopy(encoded, 0, bytes, size, encoded.length);
      size += encoded.length;
      return this;
    }

    Out log(@Nullable Log log) {
      if (log == null) {
        return number(0);
      }
      Step step = log.step();
      number(GRADES.indexOf(log.grade()) + 1L + (step == null ? 0 : WITH_STEP));
      if (step != null) {
        number(step.high()).number(step.low()).number(step.serial());
      }
      id(log.name()).number(log.server());
      return number(log.major()).number(log.minor()).number(log.row());
    }

    public Out position(Position position) {
      if (!position.fitsFormat1()) {
        // The two clocks are close, so their high bits cancel out.
        number((long) WITH_PHASE + PHASES.indexOf(position.phase()));
        number(position.carried() ^ position.emitted());
      }
      log(position.log()).number(position.time()).id(position.stream());
      return number(position.offset()).number(position.emitted());
    }

    public <T> Out list(Collection<T> items, Consumer<T> write) {
      number(items.size());
      items.forEach(write);
      return this;
    }

    public byte[] bytes() {
      return Arrays.copyOf(bytes, size);
    }

    private void room(int more) {
      if (size + more > bytes.length) {
        bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
      }
    }
  }

  /** Reads what {@link Out} wrote. */
  public static final class In {
    private final byte[] bytes;
    private int next;

    public In(byte[] bytes) {
      this.bytes = bytes;
    }

    public long number() {
      long number = 0;
      for (int shift = 0; ; shift += 7) {
        byte part = bytes[next++];
        number |= (part & 0x7FL) << shift;
        if (part >= 0) {
          return number;
        }
      }
    }

    public boolean hasMore() {
      return next < bytes.length;
    }

    public int count() {
      return (int) number();
    }

    public boolean flag() {
      return number() != 0;
    }

    String text() {
      return new String(bytes(), StandardCharsets.UTF_8);
    }

    public byte[] bytes() {
      int length = count();
      next += length;
      return Arrays.copyOfRange(bytes, next - length, next);
    }

    @Nullable Log log() {
      int tag = count();
      if (tag == 0) {
        return null;
      }
      Step step = tag > WITH_STEP ? new Step(number(), number(), number()) : null;
      Grade grade = GRADES.get(tag % WITH_STEP - 1);
      return new Log(count(), number(), number(), number(), step, number(), grade);
    }

    public Position position() {
      if (bytes[next] < WITH_PHASE) {
        return new Position(log(), number(), count(), number(), number(), 0);
      }
      Phase phase = PHASES.get(count() - WITH_PHASE);
      long clocks = number();
      Log log = log();
      long time = number();
      int stream = count();
      long offset = number();
      long emitted = number();
      return new Position(log, time, stream, offset, emitted, clocks ^ emitted, phase, 0, null);
    }

    public <T> List<T> list(Supplier<T> read) {
      List<T> items = new ArrayList<>();
      for (int left = count(); left > 0; left--) {
        items.add(read.get());
      }
      return items;
    }
  }
}
