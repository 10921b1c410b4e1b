package io.tailrace.model;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import io.tailrace.model.Position.Step;
import java.util.HexFormat;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Text that is the same whenever a record is delivered, and that sorts in the source's order. It is
 * a place and then a digest. Stored data depends on it, so it must not change.
 */
public final class ChangeIdentity {
  private static final HexFormat HEX = HexFormat.of();
  private static final byte[] BASE_32 = "0123456789abcdefghijklmnopqrstuv".getBytes(ISO_8859_1);
  private static final int DIGEST_BYTES = 8;

  private ChangeIdentity() {}

  /** Equal rows inserted at one position, which only a keyless table has, share an identity. */
  public static String of(Change change) {
    return of(change.position(), content(change));
  }

  public static Digest content(Change change) {
    Digest digest = new Digest();
    if (change instanceof Change.Upsert upsert) {
      add(digest.add("row"), upsert.row(), 0);
    } else if (change instanceof Change.Delete delete) {
      add(digest.add("delete"), delete.before(), 0);
    } else if (change instanceof Change.Tombstone tombstone) {
      add(digest.add("delete"), tombstone.key(), 0);
    }
    return digest;
  }

  /** The content of a change log's entry, as if it had another identity in its first column. */
  public static Digest content(Row entry, @Nullable String identity) {
    Digest digest = new Digest().add("row").add(identity);
    add(digest, entry, 1);
    return digest;
  }

  public static String of(Position position, Digest content) {
    Position former = position.former();
    Position first = former == null ? position : former;
    content.add(position.time());
    if (first.log() == null) {
      content.add((long) position.stream()).add(position.sent());
    }
    String place = former == null ? place(position) : finerPlace(position, former);
    return place + '-' + content.hex(DIGEST_BYTES);
  }

  /** The identity that format 1 gave the same change, at its {@link Position#former} position. */
  public static String former(String identity, Position former) {
    return place(former) + digestIn(identity);
  }

  /** The end of an identity, which stands for the change's content and time. */
  public static String digestIn(String identity) {
    return identity.substring(identity.lastIndexOf('-'));
  }

  private static String place(Position position) {
    Log log = position.log();
    if (log == null) {
      return text(position.time(), position.offset(), 0);
    }
    // After a restart PostgreSQL's connector can repeat a change without its commit position.
    return text(log.isShared() ? position.time() : log.major(), log.minor(), log.row());
  }

  private static String text(long first, long second, long third) {
    return HEX.toHexDigits(first)
        + '-'
        + HEX.toHexDigits(second)
        + '-'
        + HEX.toHexDigits(third, 10);
  }

  /**
   * Starts as format 1's place did, so that old and new rows sort together, and has to fit the same
   * column. Changes that the log cannot tell apart follow in the order of their sending.
   */
  private static String finerPlace(Position position, Position former) {
    Log log = Objects.requireNonNull(position.log());
    Log formerLog = former.log();
    if (formerLog != null && !formerLog.isShared()) {
      return HEX.toHexDigits(log.major())
          + '-'
          + HEX.toHexDigits(log.minor())
          + '-'
          + sendingOrder(position);
    }
    // Changes with one source time lie so close together that the highest bits do not matter.
    long commit = log.grade() == Grade.UNIQUE ? (log.major() << 16) + log.minor() : log.minor();
    Step step = log.step();
    String within =
        step == null
            ? sendingOrder(position)
            : base32((step.high() << 16) + step.low(), 13) + base32(step.serial(), 2);
    return HEX.toHexDigits(position.time()) + '-' + base32(commit, 13) + within;
  }

  private static String sendingOrder(Position position) {
    // The day keeps the delay positive when the connector's clock is behind the source's.
    long delay = position.sent() / 1000 - position.time() + TimeUnit.DAYS.toMicros(1);
    return base32(delay, 8) + base32(position.offset(), 7);
  }

  /** The lowest digits of a number, in characters that every collation sorts alike. */
  private static String base32(long number, int digits) {
    byte[] text = new byte[digits];
    for (int i = 0; i < digits; i++) {
      text[digits - 1 - i] = BASE_32[(int) (number >>> (5 * i)) & 31];
    }
    return new String(text, ISO_8859_1);
  }

  private static void add(Digest digest, Row row, int from) {
    for (int i = from; i < row.schema().columns().size(); i++) {
      @Nullable Object value = row.value(i);
      digest.add(Row.isSent(value) ? value : null);
    }
  }
}
