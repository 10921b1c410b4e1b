package io.tailrace.lambda;

import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.Rehearsal;
import io.tailrace.engine.Report;
import io.tailrace.engine.Secrecy;
import io.tailrace.rules.Rules;
import io.tailrace.sql.Dialects;
import io.tailrace.sql.JdbcDestination;
import io.tailrace.sql.connect.Connector;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Runs made-up events through the real decoders, merge, encoders and drivers, so that a SnapStart
 * snapshot holds their compiled code. It reads no setting and opens no socket, and it keeps no
 * object.
 */
final class WarmUp {
  /** Lambda allows at least 130 s for a start with SnapStart, which includes loading classes. */
  private static final Duration LONGEST = Duration.ofSeconds(30);

  /** By then the compiler has little left to do. */
  private static final int PASSES = 40;

  private WarmUp() {}

  /** Returns a line for the log. A failure costs only speed, so it must not fail a deployment. */
  static String run() {
    Deadline deadline = Deadline.after(LONGEST);
    long records = 0;
    try {
      List<byte[]> events = MadeUpEvents.all();
      for (int pass = 0; pass < PASSES && deadline.remaining().toMillis() > 0; pass++) {
        records += pass(events).records();
      }
    } catch (RuntimeException e) {
      return "The warm-up failed, so the first events will be slower: " + e;
    }
    // Real events then find an empty heap, and the snapshot is smaller.
    System.gc();
    return "Warmed up on %d made-up records before the snapshot.".formatted(records);
  }

  /** Each pass has a new engine, or the compiler would leave out all that only a new one does. */
  static Report pass(List<byte[]> events) {
    Report total = new Report();
    // Both, since which one it will be may be known only from a secret.
    for (Dialects dialect : Dialects.values()) {
      Connector database = Connector.of(dialect.nullUrl());
      try (Engine engine =
          new Engine(new Rehearsal(new JdbcDestination(database)), Rules.NONE, Secrecy.NONE)) {
        KafkaEvents decoder = new KafkaEvents(Rules.NONE);
        for (byte[] event : events) {
          Report report =
              engine.deliver(Deadline.after(LONGEST), sink -> decoder.decode(event, sink));
          HandlerOutput.safeLine(ReportLine.of(report, "warm-up", Instant.now()).toString());
          total.add(report);
        }
      }
    }
    return total;
  }
}
