package io.tailrace.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.Position;
import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import io.tailrace.model.Precedence;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class HighWatermarkTest {
  private static final long SECOND = 1_000_000;

  @Test
  void aChangePastTheMarkSupersedesAllThatWasTaken() {
    long skippedReads = 0;
    for (int seed = 0; seed < 3000; seed++) {
      Random random = new Random(seed);
      HighWatermark mark = new HighWatermark();
      List<Position> taken = new ArrayList<>();
      for (Position position : deliveries(random)) {
        if (mark.isBefore(position)) {
          skippedReads++;
          assertThat(taken)
              .as("seed %d", seed)
              .allMatch(stored -> Precedence.supersedes(position, stored));
        }
        mark.advance(position);
        taken.add(position);
      }
    }
    assertThat(skippedReads).isGreaterThan(10_000);
  }

  /** A stream with ties, failovers, skew and tombstones, delivered with swaps and repeats. */
  private static List<Position> deliveries(Random random) {
    List<Position> positions = new ArrayList<>();
    long place = 1000;
    long server = 1;
    long clock = 1_000_000 * SECOND;
    for (int offset = 0; offset < 30; offset++) {
      clock += random.nextInt(40) * SECOND + 1;
      place += random.nextInt(3);
      if (random.nextInt(15) == 0) {
        place = random.nextInt(2000);
        server += random.nextInt(2);
      }
      long time = clock - (random.nextInt(10) == 0 ? 90 * SECOND : 0);
      Log log = new Log(1, server, place, 0, 0, Grade.SHARED);
      boolean tombstone = random.nextInt(15) == 0;
      positions.add(
          new Position(
              tombstone ? null : log,
              tombstone ? 0 : time,
              1 + random.nextInt(2),
              offset,
              clock * 1000 + 1,
              0));
    }
    for (int i = 0; i < 4; i++) {
      Collections.swap(positions, random.nextInt(30), random.nextInt(30));
      positions.add(random.nextInt(30), positions.get(random.nextInt(30)));
    }
    return positions;
  }
}
