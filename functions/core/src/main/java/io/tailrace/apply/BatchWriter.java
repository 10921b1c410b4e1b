package io.tailrace.apply;

import io.tailrace.apply.Preparer.Prepared;
import io.tailrace.apply.Preparer.Step;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The database's side of one delivery. Its calls never overlap.
 *
 * @param committer null in a dry run
 */
record BatchWriter(
    Destination destination,
    Deadline deadline,
    Tables tables,
    @Nullable Committer committer,
    Report report) {
  void write(Batch batch) {
    destination.perform(
        deadline,
        session -> {
          if (committer == null) {
            count(session, batch);
          } else {
            committer.commit(session, batch, report);
          }
        });
  }

  /** How it went to start on a batch that is still being filled. */
  enum Ahead {
    SENT,
    /** The caller had to wait for rows to be read. */
    READ_FIRST,
    NOT_SENT
  }

  /** Sends the batch's next steps. */
  Ahead writeAhead(Batch batch, List<Step> steps) {
    if (committer == null || !committer.mayWriteAhead()) {
      return Ahead.NOT_SENT;
    }
    return destination
        .begin(
            deadline,
            session -> {
              long waits = session.sql().waits();
              if (!committer.writeAhead(session, batch, steps)) {
                return Ahead.NOT_SENT;
              }
              return session.sql().waits() == waits ? Ahead.SENT : Ahead.READ_FIRST;
            })
        .orElse(Ahead.NOT_SENT);
  }

  private void count(Session session, Batch batch) throws SQLException {
    Prepared prepared = new Preparer(session, tables, report).prepare(batch);
    prepared
        .steps()
        .forEach(step -> TableWork.count(step.edit(), report.table(step.table().table().name())));
    for (List<SetAside> records : List.of(batch.setAside, prepared.setAside())) {
      records.forEach(record -> report.setAside(record.table(), record.rejection()));
    }
    Accounting.settle(batch, prepared.steps(), prepared.setAside(), report);
    tables.preview(batch.sources.values());
  }

  Optional<String> checkpoint(String name) {
    return destination.run(
        deadline,
        session ->
            session.catalog().isInstalled()
                ? session.catalog().checkpoints().read(name)
                : Optional.empty());
  }
}
