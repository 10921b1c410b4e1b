package io.tailrace.merge;

import io.tailrace.model.Change.Operation;
import io.tailrace.model.Gap;
import io.tailrace.model.OwnColumn;
import io.tailrace.schema.Edit;
import io.tailrace.schema.Key;
import io.tailrace.schema.Table;
import io.tailrace.storage.RowVersion;
import io.tailrace.storage.TableState;
import io.tailrace.storage.Truncation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the signs that a keyed table may differ from its source, and those that it no longer does.
 */
record GapFinder(TableStore store, TableState tableState) {
  /** Takes note of edits that are about to be written. */
  void observe(List<Edit> edits) {
    boolean awaitsInserts = tableState.health().has(Gap.Kind.JOINED_MIDSTREAM);
    List<Edit> standing = new ArrayList<>(edits.size());
    for (Edit edit : edits) {
      if (awaitsInserts && startsRow(edit)) {
        tableState.health().close(Gap.Kind.JOINED_MIDSTREAM, edit.rowKey().text());
      }
      if (tableState.isTruncated(edit.source(), edit.position())) {
        continue;
      }
      if (edit.operation() == Operation.TRUNCATE) {
        tableState.coverage().observe(standing, tableState.watermark(), tableState.health());
        standing.clear();
        truncated(edit);
      } else {
        standing.add(edit);
      }
    }
    tableState.coverage().observe(standing, tableState.watermark(), tableState.health());
  }

  private void truncated(Edit edit) {
    tableState.coverage().truncated(new Truncation(edit.source(), edit.position()));
    Table table = store.table();
    String name = table.sources().get(edit.source()).toString();
    boolean hasNamesake =
        table.sources().stream().filter(other -> other.toString().equals(name)).count() > 1;
    if (hasNamesake && table.indexOf(OwnColumn.ORIGIN) < 0) {
      tableState
          .health()
          .open(
              new Gap(
                  Gap.Kind.UNKNOWN_KEY,
                  "truncate",
                  "A truncate spared the rows of another connector, which may be this one under its former name."));
    }
  }

  private static boolean startsRow(Edit edit) {
    return edit.after() != null && (edit.operation() != Operation.UPDATE || edit.hasNewKey());
  }

  /**
   * Whether the edit proves that its row was there before. A filter's edits prove no such thing.
   */
  private boolean expectsRow(Edit edit) {
    return !startsRow(edit)
        && !edit.isTombstone()
        && !edit.routed().target().isFiltered()
        && tableState.coverage().expectsEveryInsert()
        && !tableState.isTruncated(edit.source(), edit.position());
  }

  /** Whether to ask if an edit met its row. A table that lacks many has nothing more to show. */
  boolean needsRowCounted(Edit edit) {
    return expectsRow(edit) && !tableState.health().hasEnoughSamples(Gap.Kind.JOINED_MIDSTREAM);
  }

  /**
   * Notes that nothing is stored under an edit's key.
   *
   * @param started the keys whose rows come with the edits beside it
   */
  void foundNothing(Edit edit, Set<Key> started) {
    if (expectsRow(edit) && !started.contains(edit.rowKey())) {
      tableState
          .health()
          .sample(
              new Gap(
                  Gap.Kind.JOINED_MIDSTREAM,
                  edit.rowKey().text(),
                  "A row was changed whose insert never came, so rows that have not changed since may be missing."));
    }
  }

  /** The keys whose rows some of these edits bring. */
  static Set<Key> started(List<Edit> edits) {
    return edits.stream()
        .filter(GapFinder::startsRow)
        .map(Edit::rowKey)
        .collect(Collectors.toSet());
  }

  /** Notes the stored row that an edit has met. */
  void foundRow(Edit edit, RowVersion stored) {
    if (edit.position().isSnapshot() && stored.source() != edit.source()) {
      tableState
          .health()
          .open(
              new Gap(
                  Gap.Kind.NEW_SNAPSHOT,
                  "foreign",
                  "A snapshot came over rows from elsewhere, and does not say which of those its source has."));
    }
  }

  /** Counts the rows that came to lack a value, less those that no longer do. */
  void lackingValues(long moreRows) {
    tableState
        .health()
        .add(
            Gap.Kind.MISSING_VALUE,
            moreRows,
            "A value stands as NULL because the source has not sent it.");
  }
}
