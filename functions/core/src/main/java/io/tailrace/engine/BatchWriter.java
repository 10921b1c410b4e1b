package io.tailrace.engine;

import io.tailrace.engine.Transaction.Sent;
import io.tailrace.merge.Merger;
import io.tailrace.model.Cascade;
import io.tailrace.model.Change;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Target;
import io.tailrace.schema.SchemaRequirement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes batches to one destination, one after another. Its calls never overlap. */
final class BatchWriter {
  private final Destination destination;
  private final TableCache tables;
  private final Retrier retrier;
  private final DeadLetterWriter deadLetters;
  private final Duration markerRetention;
  private final UnfinishedTruncates truncates;
  private final CascadeWatch cascades = new CascadeWatch();

  /** The transaction that holds the first edits of the batch that is being filled, if any. */
  private @Nullable Transaction pipelined;

  private boolean lastPieceWaited;

  BatchWriter(
      Destination destination,
      TableCache tables,
      Retrier retrier,
      DeadLetterWriter deadLetters,
      Duration markerRetention) {
    this.destination = destination;
    this.tables = tables;
    this.retrier = retrier;
    this.deadLetters = deadLetters;
    this.markerRetention = markerRetention;
    truncates = new UnfinishedTruncates(destination, tables, retrier);
  }

  Batch newBatch() {
    return new Batch(tables);
  }

  /**
   * Sends a batch's next edits, in a transaction that {@link #commit} continues or drops. A failure
   * is passed over here, since it shows again when the whole batch is written.
   *
   * @return whether more may follow
   */
  boolean pipeline(List<TableEdit> edits, boolean needsOneCommit, Deadline deadline) {
    if (!destination.favoursPipelining()) {
      return false;
    }
    try {
      if (pipelined == null) {
        destination.begin(deadline);
        pipelined = destination.transaction();
      }
      if (needsOneCommit) {
        pipelined.commitAsOne();
      }
      Sent sent = pipelined.pipeline(edits);
      lastPieceWaited = sent == Sent.AFTER_WAITING;
      return sent != Sent.NOT_AT_ALL;
    } catch (DestinationException e) {
      abandon();
      return false;
    }
  }

  /**
   * Whether the next piece is likely to wait for the destination, as the last one did, or to find
   * the rows that were refused.
   */
  boolean willWait() {
    return lastPieceWaited || (pipelined != null && pipelined.hasFailed());
  }

  /** Whether the destination has done all that it was sent. */
  boolean isIdle() {
    return pipelined == null || pipelined.isIdle();
  }

  /** Undoes what was pipelined and will not be committed. */
  void abandon() {
    pipelined = null;
    destination.abandon();
  }

  /**
   * Commits a batch, and counts it in the report.
   *
   * @throws DeliveryFailed if the destination fails or the time runs out
   */
  void commit(Batch batch, Deadline deadline, Report report) {
    // First, so that edits pipelined for a table that is no longer trusted are dropped too.
    tables.forgetIfOld();
    Iterator<Transaction> begun = takePipelined(batch).stream().iterator();
    List<String> truncating =
        new BusyTables(retrier, tables, deadline)
            .commit(batch, part -> attempt(part, begun, report));
    truncating.forEach(table -> truncates.finish(table, deadline));
    retrier.run(deadline, () -> destination.expireMarkers(markerRetention));
  }

  /** Does the chores that otherwise follow a commit, for a delivery that had nothing to write. */
  void idle(Deadline deadline) {
    truncates.finishAll(deadline);
    retrier.run(deadline, () -> destination.expireMarkers(markerRetention));
  }

  /** Growing a table commits, so edits that are already sent stand only if no table must grow. */
  private Optional<Transaction> takePipelined(Batch batch) {
    if (pipelined != null
        && (batch.mapper().prepared().isEmpty()
            || batch.gaps().stream().anyMatch(GapNote::open)
            || !cascades.setOffBy(batch).isEmpty())) {
      abandon();
    }
    Optional<Transaction> begun = Optional.ofNullable(pipelined);
    pipelined = null;
    return begun;
  }

  /**
   * The first try goes on with the pipelined transaction. Returns the tables that have a truncate
   * to finish.
   */
  private List<String> attempt(Batch batch, Iterator<Transaction> begun, Report report) {
    Transaction transaction = begun.hasNext() ? begun.next() : null;
    destination.install();
    Set<Cascade> setOff = cascades.setOffBy(batch);
    List<GapNote> gaps = new ArrayList<>(batch.gaps());
    setOff.forEach(cascade -> gaps.addAll(marksOf(cascade)));
    defineMarkedTables(gaps, report);
    PreparedBatch prepared = new BatchPreparer(tables, report).prepare(batch);
    transaction = transaction != null ? transaction : destination.transaction();
    if (batch.needsOneCommit() || !setOff.isEmpty()) {
      transaction.commitAsOne();
    }

    List<DeadLetter> refused = new ArrayList<>(prepared.refused());
    transaction
        .write(prepared.edits())
        .forEach(record -> refused.add(record.retried(DeadLetter.Retry.WITH_BACKOFF)));
    Set<Change> erased = erasedAmong(refused, batch, transaction);
    refused.removeIf(record -> erased.contains(record.change()));

    Report counts = new Report();
    List<DeadLetter> rejected =
        Stream.concat(batch.deadLetters().stream(), refused.stream()).toList();
    Report committed =
        transaction.commit(
            batch.notes(
                deadLetters.additions(rejected, counts),
                gapsByTable(gaps),
                cascades.check(batch, setOff)));
    counts.add(committed);

    Accounting.settle(batch, prepared.edits(), refused, erased, counts);
    report.add(counts);
    return committed.truncating();
  }

  /** An old delivery must not bring an erased key's values back as a set-aside record either. */
  private Set<Change> erasedAmong(List<DeadLetter> refused, Batch batch, Transaction transaction) {
    Set<Change> erased = Collections.newSetFromMap(new IdentityHashMap<>());
    if (refused.isEmpty()) {
      return erased;
    }
    Set<Change> changes = Collections.newSetFromMap(new IdentityHashMap<>());
    refused.forEach(record -> changes.add(record.change()));
    List<Routed> routed =
        batch.changes().stream().filter(each -> changes.contains(each.original())).toList();
    Map<Target, List<Routed>> byTarget =
        tables.translated(routed).stream().collect(Collectors.groupingBy(Routed::target));
    for (List<Routed> own : byTarget.values()) {
      Consumer<Merger> look =
          merger -> merger.erasures().covered(own).forEach(each -> erased.add(each.original()));
      tables
          .findIfAllowed(own.get(0).target())
          .filter(table -> table.table().isSaved() && table.table().isReady())
          .ifPresent(table -> transaction.withTable(table, look));
    }
    return erased;
  }

  /** A table that is not copied gets no mark, which would have a repair copy it. */
  private List<GapNote> marksOf(Cascade cascade) {
    List<Target> targets = tables.targets(cascade.child());
    return tables.copies(targets).isEmpty()
        ? List.of()
        : targets.stream().map(target -> new GapNote(target, cascade.gap(), true)).toList();
  }

  /** A gap can be found in a table before any row of it has come. */
  private void defineMarkedTables(List<GapNote> gaps, Report report) {
    for (Target target :
        gaps.stream().filter(GapNote::open).map(GapNote::target).distinct().toList()) {
      if (tables.findIfAllowed(target).isPresent()) {
        tables.grow(target, List.of(new SchemaRequirement.Source(target.source())), report);
      }
    }
  }

  private Map<CachedTable, List<GapNote>> gapsByTable(List<GapNote> notes) {
    Map<CachedTable, List<GapNote>> gaps = new LinkedHashMap<>();
    for (GapNote note : notes) {
      tables
          .findIfAllowed(note.target())
          .filter(table -> table.table().isSaved())
          .ifPresent(table -> gaps.computeIfAbsent(table, first -> new ArrayList<>()).add(note));
    }
    return gaps;
  }
}
