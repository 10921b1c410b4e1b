package io.tailrace.reports.analyze;

import static io.tailrace.reports.html.Numbers.count;

import io.tailrace.reports.analyze.Analysis.TableSummary;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Puts into words what the figures leave out. Each method adds its note only where it applies. */
final class Caveats {
  private static final int MOST_NAMED = 5;

  private final List<String> notes = new ArrayList<>();

  List<String> notes() {
    return notes;
  }

  Caveats unreadable(long records, String firstFault) {
    if (records > 0) {
      notes.add(
          "%s could not be read. The first: %s"
              .formatted(count(records, "record", "records"), firstFault));
    }
    return this;
  }

  Caveats hiddenOldValues(List<TableSummary> tables) {
    List<TableSummary> hiding =
        tables.stream().filter(table -> table.oldValuesHidden() > 0).toList();
    if (!hiding.isEmpty()) {
      long updates = hiding.stream().mapToLong(TableSummary::oldValuesHidden).sum();
      notes.add(
          ("The source's replica identity, or the format, hides the old values of %s to %s. Where the"
                  + " input has an earlier version of the row, that was compared instead. To get"
                  + " them: ALTER TABLE ... REPLICA IDENTITY FULL on PostgreSQL,"
                  + " binlog_row_image=FULL on MySQL, a before image of all columns in DMS, or"
                  + " pre-images in MongoDB.")
              .formatted(count(updates, "update", "updates"), names(hiding)));
    }
    return this;
  }

  Caveats unknownKeys(List<TableSummary> tables) {
    List<TableSummary> keyless =
        tables.stream().filter(table -> table.key().isEmpty() && table.updates() > 0).toList();
    if (!keyless.isEmpty()) {
      notes.add(
          "No key is known for %s, so there are no hot keys or suggestions. A rule's `key` gives one."
              .formatted(names(keyless)));
    }
    return this;
  }

  Caveats approximateKeys(long shortfall) {
    if (shortfall > 0) {
      notes.add(
          "There were too many keys to count them all, so a key's count may be up to %s too low."
              .formatted(count(shortfall)));
    }
    return this;
  }

  Caveats leftOut(long tombstones, long excluded) {
    if (tombstones > 0) {
      notes.add(
          "Not counted: %s with no delete just before."
              .formatted(count(tombstones, "tombstone", "tombstones")));
    }
    if (excluded > 0) {
      notes.add(
          "Not counted: %s to tables that the rules exclude."
              .formatted(count(excluded, "change", "changes")));
    }
    return this;
  }

  private static String names(List<TableSummary> tables) {
    String more =
        tables.size() > MOST_NAMED ? " and %d more".formatted(tables.size() - MOST_NAMED) : "";
    return tables.stream()
        .limit(MOST_NAMED)
        .map(TableSummary::table)
        .collect(Collectors.joining(", ", "", more));
  }
}
