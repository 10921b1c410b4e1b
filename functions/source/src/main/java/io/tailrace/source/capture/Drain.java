package io.tailrace.source.capture;

import io.tailrace.model.Change.Operation;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Json;
import io.tailrace.model.Outcome;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.source.Filter;
import io.tailrace.source.Selection;
import io.tailrace.source.capture.dialect.CaptureDialect;
import io.tailrace.source.capture.dialect.Captured;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * Applies and prunes what the triggers have recorded. There is no watermark to pass a late commit
 * by: a change stays in the table until it has been applied.
 */
record Drain(Run run, OwnTables own, TriggerCheck triggers) {

  /** Says whether it took all that was committed when it began. */
  boolean proceed(List<Captured> captured) {
    // A row's changes take their ids under its lock. So once one of them is committed, all that
    // came before it are too, and up to this id no page can pass one of them by.
    long lastId = own.lastId();
    Map<SourceTable, RowImages> ready = new HashMap<>();
    for (Captured table : captured) {
      Optional<Selection> found = run.database().describe(table.table());
      Schema schema = found.map(Selection::schema).orElse(new Schema(List.of(), null));
      RowImages images = new RowImages(schema, run.database().flavor());
      if (found.isEmpty()) {
        triggers.reportGone(table);
      }
      if (found.isEmpty() || isCopied(found.get(), triggers.check(found.get(), table), images)) {
        ready.put(table.table(), images);
      }
    }
    return !ready.isEmpty()
        && run.hasTime().getAsBoolean()
        && apply(ready, Filter.of("id <= ?", lastId))
        && ready.size() == captured.size();
  }

  private boolean apply(Map<SourceTable, RowImages> tables, Filter filter) {
    Cascades cascades =
        new Cascades(
            run.database().transaction(run.dialect()::silentCascades), tables.keySet(), run.sink());
    SharedKeys sharedKeys = new SharedKeys(run);
    return own.readPages(
        OwnTables.changesOf(tables.keySet()).and(filter),
        change ->
            emit(change, Objects.requireNonNull(tables.get(change.table())), cascades, sharedKeys),
        ids -> {
          run.sink().flush();
          own.prune(ids);
          return run.hasTime().getAsBoolean();
        });
  }

  private boolean isCopied(Selection table, Captured captured, RowImages images) {
    FirstCopy copy = new FirstCopy(run, table, Run.micros(captured.installed()));
    if (run.rules().forTable(table.table()).excluded() || copy.isDone()) {
      return true;
    }
    // What earlier triggers recorded would otherwise be dropped, and be missing from a change log.
    Filter earlier = Filter.of("changed_at < ?", captured.installed());
    return (!run.isKeyless(table) || apply(Map.of(table.table(), images), earlier))
        && copy.proceed(() -> dropVisibleChanges(table.table()));
  }

  /** Without a key, a change that the copy's snapshot already shows would be taken twice. */
  private void dropVisibleChanges(SourceTable table) {
    own.readPages(
        OwnTables.changesOf(List.of(table)),
        change -> run.sink().skip(Outcome.STALE),
        ids -> {
          own.prune(ids);
          return true;
        });
  }

  private void emit(
      RecordedChange change, RowImages images, Cascades cascades, SharedKeys sharedKeys) {
    String place = CaptureDialect.CHANGES + " id " + change.id();
    Log log = new Log(Log.CAPTURE_TRIGGERS, 0, 0, change.id(), 0, Grade.UNIQUE);
    try {
      Row before = images.read(parse(change.oldRow()));
      Row after = images.read(parse(change.newRow()));
      cascades.follow(change.table(), before, after);
      sharedKeys.follow(change, before, after);
      new CapturedRow(
              place,
              change.table(),
              images.table(),
              new Position(log, Run.micros(change.time()), 0, 0, Position.UNKNOWN, 0),
              operation(change.operation()),
              before,
              after)
          .emit(run.sink());
    } catch (JacksonException | InvalidValue e) {
      byte[] content = Json.MAPPER.writeValueAsBytes(List.of(change));
      CapturedRow.reject(place, content, change.table(), run.sink());
    }
  }

  private static Operation operation(String label) {
    return Stream.of(Operation.values())
        .filter(operation -> operation.label().equals(label))
        .findFirst()
        .orElseThrow(() -> new InvalidValue("it is no operation"));
  }

  private static @Nullable JsonNode parse(@Nullable String json) {
    return json == null ? null : Json.MAPPER.readTree(json);
  }
}
