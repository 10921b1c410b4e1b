package io.tailrace.model;

import io.tailrace.model.Position.Log;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Text that is the same whenever a change is delivered, and that sorts in the source's order.
 * Stored data depends on it, so it must not change.
 */
public final class Identity {
  private static final HexFormat HEX = HexFormat.of();

  private Identity() {}

  /** Equal rows inserted at one position, which only a keyless table has, share an identity. */
  public static String of(Change change) {
    return of(change.position(), content(change));
  }

  public static Digest content(Change change) {
    Digest digest = new Digest();
    if (change instanceof Change.Upsert upsert) {
      add(digest.add("row"), upsert.row());
    } else if (change instanceof Change.Delete delete) {
      add(digest.add("delete"), delete.before());
    } else if (change instanceof Change.Tombstone tombstone) {
      add(digest.add("delete"), tombstone.key());
    }
    return digest;
  }

  public static String of(Position position, Digest content) {
    Log log = position.log();
    content.add(position.time());
    if (log == null) {
      content.add((long) position.stream()).add(position.emitted());
      return text(position.time(), position.offset(), 0, content);
    }
    // After a restart PostgreSQL's connector can repeat a change without its commit position.

    return text(log.isShared() ? position.time() : log.major(), log.minor(), log.row(), content);
  }

  private static String text(long first, long second, long third, Digest digest) {
    return HEX.toHexDigits(first)
        + '-'
        + HEX.toHexDigits(second)
        + '-'
        + HEX.toHexDigits(third, 10)
        + '-'
        + digest.hex(8);
  }

  private static void add(Digest digest, Row row) {
    for (int i = 0; i < row.schema().columns().size(); i++) {
      @Nullable Object value = row.value(i);
      digest.add(Row.isSent(value) ? value : null);
    }
  }
}
