package io.tailrace.reports.analyze;

import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Origin;
import io.tailrace.model.Position;
import io.tailrace.model.Rejection;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import io.tailrace.reports.analyze.Analysis.HotKey;
import io.tailrace.reports.analyze.Analysis.TableSummary;
import io.tailrace.rules.Rules;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes the place of a destination, and describes the changes instead of storing them. */
public final class Analyzer implements DecodeContext {
  private static final int KEYS_COUNTED = 50_000;
  private static final int KEYS_LISTED = 10;

  private record NamedKey(TableProfile table, String key) {}

  private final TableProfiles tables;
  private final RecentRows recentRows = new RecentRows();
  private final FrequentItems<RowId, NamedKey> keys = new FrequentItems<>(KEYS_COUNTED);
  private final Transactions transactions = new Transactions();
  private final Timeline timeline = new Timeline();
  private final Set<SourceTable> needingRules = new HashSet<>();
  private long accepted;
  private long tombstones;
  private long excluded;
  private long unreadable;
  private String firstFault = "";

  public Analyzer(Rules rules) {
    tables = new TableProfiles(rules);
  }

  /**
   * Reads an input that can be read twice. A file that is refused for want of a key can still be
   * counted, so it is read again as that of a table without one.
   */
  public void readFile(Consumer<DecodeContext> decoder) {
    long acceptedBefore = accepted;
    long unreadableBefore = unreadable;
    int needingRulesBefore = needingRules.size();
    decoder.accept(this);
    if (accepted == acceptedBefore && needingRules.size() > needingRulesBefore) {
      unreadable = unreadableBefore;
      decoder.accept(this);
    }
  }

  @Override
  public void accept(Change change) {
    accepted++;
    if (change instanceof Change.Tombstone) {
      tombstones++;
      return;
    }
    TableProfile table = tables.of(change.table());
    if (change instanceof Change.Definition definition) {
      table.learn(definition.schema());
    } else if (table.excluded()) {
      excluded++;
    } else if (change instanceof Change.Upsert upsert) {
      upsert(table, upsert);
    } else if (change instanceof Change.Delete delete) {
      table.learnKey(delete.before().schema());
      count(table, change, Operation.DELETE);
      table
          .identify(delete.before())
          .ifPresent(
              id -> {
                countKey(id, delete.before());
                recentRows.forget(id);
              });
    } else {
      count(table, change, Operation.TRUNCATE);
    }
  }

  private void upsert(TableProfile table, Change.Upsert upsert) {
    Row row = upsert.row();
    Row before = upsert.before();
    table.learn(row.schema());
    count(table, upsert, upsert.operation());
    Optional<RowId> id = table.identify(row);
    if (upsert.operation() != Operation.SNAPSHOT) {
      id.ifPresent(known -> countKey(known, row));
    }
    boolean update = upsert.operation() == Operation.UPDATE;
    boolean hidden = update && !ColumnChanges.comparable(before, row);
    if (hidden) {
      table.countHiddenOldValues();
    } else if (update && before != null) {
      table.columns().add(before, row);
    }
    if (id.isPresent() && !table.carriesOldValues()) {
      RecentRows.Step step = recentRows.advance(id.get(), upsert.position(), row);
      if (hidden && step != null && ColumnChanges.comparable(step.before(), step.after())) {
        table.columns().add(step.before(), step.after());
      }
    }
  }

  private void count(TableProfile table, Change change, Operation operation) {
    table.count(operation);
    if (operation != Operation.SNAPSHOT) {
      transactions.add(change, table);
      if (change.position().time() != Position.UNKNOWN) {
        timeline.add(change.position().time());
      }
    }
  }

  private void countKey(RowId id, Row row) {
    keys.add(id, () -> new NamedKey(id.table(), id.table().describeKey(row)));
  }

  @Override
  public void reject(Origin origin, @Nullable SourceTable table, Rejection rejection) {
    if (table != null && tables.of(table).excluded()) {
      excluded++;
      return;
    }
    if (unreadable++ == 0) {
      firstFault = rejection.message().replace("run `tailrace replay`", "analyze again");
    }
    if (table != null && rejection.reason() == Rejection.Reason.NEEDS_RULE) {
      needingRules.add(table);
    }
  }

  /** Files without a header take their columns from those read before, as from a destination. */
  @Override
  public SourceSchemas sourceSchemas() {
    return this::schemaSoFar;
  }

  private Optional<Schema> schemaSoFar(SourceTable table) {
    Schema keyless = new Schema(List.of(), List.of());
    return tables
        .of(table)
        .schema()
        .or(() -> Optional.of(keyless).filter(any -> needingRules.contains(table)));
  }

  public Analysis analysis() {
    List<TableSummary> summaries =
        tables.changed().stream()
            .map(table -> table.summary(tables.name(table)))
            .sorted(
                Comparator.comparingLong(TableSummary::changes)
                    .reversed()
                    .thenComparing(TableSummary::table))
            .toList();
    return new Analysis(
        summaries.stream().mapToLong(TableSummary::changes).sum(),
        tombstones,
        excluded,
        unreadable,
        new Caveats()
            .unreadable(unreadable, firstFault)
            .hiddenOldValues(summaries)
            .unknownKeys(summaries)
            .approximateKeys(keys.greatestShortfall())
            .leftOut(tombstones, excluded)
            .notes(),
        summaries,
        timeline.periods(),
        hotKeys(),
        transactions.largest(tables::name),
        tables.changed().stream()
            .flatMap(table -> table.suggestion(tables.name(table)).stream())
            .toList());
  }

  private List<HotKey> hotKeys() {
    return keys.mostFrequentFirst().stream()
        .filter(key -> key.count() > 1)
        .limit(KEYS_LISTED)
        .map(key -> new HotKey(tables.name(key.item().table()), key.item().key(), key.count()))
        .toList();
  }
}
