package io.tailrace.source.capture.dialect;

import io.tailrace.model.Position;
import io.tailrace.source.SourceFailed;
import java.util.List;

/**
 * One look at the writers of a source.
 *
 * @param time epoch microseconds. Only the transactions below can still commit an earlier
 *     timestamp.
 * @param oldest the lowest id among them, or 0 if there are none
 * @param newest the highest id among them, or 0
 */
public record OpenWriters(long time, long oldest, long newest) {
  private static final long PAUSE_MILLIS = 150;

  /**
   * The latest time of these looks before which every row is now committed, or 0.
   *
   * @param looks this look and earlier ones
   */
  public long settled(List<OpenWriters> looks) {
    return looks.stream()
        .filter(look -> oldest == 0 || look.newest < oldest)
        .mapToLong(OpenWriters::time)
        .max()
        .orElse(Position.UNKNOWN);
  }

  public static void pause() {
    try {
      Thread.sleep(PAUSE_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SourceFailed("Interrupted while looking at the source's open transactions.");
    }
  }
}
