package io.tailrace.cli;

import io.tailrace.engine.SingleRows;
import io.tailrace.merge.KeyTrace;
import io.tailrace.model.Position;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What is known of one row, in the shape that {@code --format json} prints. It holds no value. */
record RowView(
    List<InTable> tables,
    List<RejectedCommand.Entry> rejected,
    long unreadRecords,
    long vaultCopies) {
  /** A change, by its place in the source's log and in its topic or file. */
  record At(@Nullable String log, long offset, @Nullable Instant time, boolean snapshot) {
    static @Nullable At of(@Nullable Position position) {
      if (position == null) {
        return null;
      }
      Position.Log log = position.log();
      return new At(
          log == null ? null : "%d:%d:%d".formatted(log.major(), log.minor(), log.row()),
          position.offset(),
          position.moment(),
          position.isRead());
    }

    String text() {
      return log == null && time == null
          ? "no position: a repair or someone else wrote it"
          : (log == null ? "" : "log " + log + ", ")
              + "offset "
              + offset
              + (time == null ? "" : ", " + time)
              + (snapshot ? ", read by a snapshot" : "");
    }
  }

  record InTable(
      String table,
      String mode,
      long rows,
      @Nullable At position,
      List<String> missingValues,
      @Nullable At deleted,
      @Nullable At keyChanged,
      @Nullable At erased,
      @Nullable At truncated) {
    static InTable of(KeyTrace trace) {
      return new InTable(
          trace.table(),
          trace.mode().label(),
          trace.rows(),
          At.of(trace.written()),
          trace.missing(),
          At.of(trace.deleted()),
          At.of(trace.moved()),
          At.of(trace.erased()),
          At.of(trace.truncated()));
    }
  }

  static RowView of(SingleRows.Traces traces) {
    return new RowView(
        traces.tables().stream().map(InTable::of).toList(),
        traces.rejected().stream()
            .map(record -> RejectedCommand.Entry.of(record, Map.of()))
            .toList(),
        traces.unread(),
        traces.vaultCopies());
  }

  void printUnread(PrintWriter out) {
    if (unreadRecords > 0) {
      out.printf(
          "%d set-aside record(s) cannot be read, or are not in this vault, and may hold this key. See `tailrace rejected`.%n",
          unreadRecords);
    }
  }
}
