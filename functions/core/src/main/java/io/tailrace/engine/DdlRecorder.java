package io.tailrace.engine;

import io.tailrace.model.Cascade;
import io.tailrace.model.ColumnChange;
import io.tailrace.model.Position;
import io.tailrace.model.SchemaChange;
import io.tailrace.model.ShadowTables;
import io.tailrace.model.SourceLinks;
import io.tailrace.model.SourceTable;
import io.tailrace.model.TableChange;
import io.tailrace.model.TableChange.Kind;
import io.tailrace.schema.SourceHistory;
import io.tailrace.storage.DdlCodec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Adds one record of a source's DDL to the stored histories. It changes no table. */
final class DdlRecorder {
  private final Catalog catalog;
  private final Duration retention;
  private final SourceLinks storedLinks;
  private final Map<SourceTable, SourceHistory> changed = new LinkedHashMap<>();
  private SourceLinks links;

  DdlRecorder(Catalog catalog, Duration retention) {
    this.catalog = catalog;
    this.retention = retention;
    storedLinks = catalog.links();
    links = storedLinks;
  }

  /** Returns whether it has cascades that are yet to be held against earlier changes. */
  boolean record(SchemaChange change, SchemaEditor editor) {
    for (TableChange table : change.tables()) {
      if (!history(table.table()).has(table.id())) {
        recordNew(table);
        List<Cascade> cascades = new ArrayList<>(links.cascades());
        cascades.removeIf(
            key ->
                key.child().equals(table.table())
                    && (table.kind() == Kind.DESCRIBED
                        || change.droppedConstraints().contains(key.name())));
        cascades.addAll(change.cascades());
        links = links.with(cascades);
      }
    }
    changed.forEach(
        (source, history) ->
            editor.checkpoint(DdlCodec.checkpoint(source), DdlCodec.of(history.pruned(retention))));
    if (!links.equals(storedLinks)) {
      editor.checkpoint(DdlCodec.LINKS, DdlCodec.of(links));
    }
    if (change.cascades().isEmpty()) {
      return false;
    } else if (changed.isEmpty()) {
      return catalog.checkpoint(DdlCodec.newCascades(change)).isPresent();
    }
    editor.checkpoint(DdlCodec.newCascades(change), "unchecked");
    return true;
  }

  /** The tables whose copies a record may bear on. */
  static List<SourceTable> subjects(SchemaChange change, Catalog catalog) {
    return change.tables().stream()
        .flatMap(
            table ->
                table.kind() == Kind.SCHEMA_DROPPED
                    ? copiedFrom(table.table(), catalog)
                    : Stream.concat(Stream.of(table.table()), Stream.ofNullable(table.other())))
        .distinct()
        .toList();
  }

  private static Stream<SourceTable> copiedFrom(SourceTable schema, Catalog catalog) {
    return catalog.definitions().stream()
        .flatMap(table -> table.sources().stream())
        .filter(source -> source.wholeSchema().equals(schema));
  }

  private void recordNew(TableChange change) {
    if (change.kind() == Kind.CREATED || change.kind() == Kind.CREATED_IF_ABSENT) {
      dropWithSchema(change);
    } else if (change.kind() == Kind.SCHEMA_DROPPED) {
      copiedFrom(change.table(), catalog).forEach(table -> dropIfStanding(table, change));
    }
    if (change.kind() == Kind.DROPPED && isHelper(change.table())) {
      add(change.as(Kind.DISCARDED));
    } else if (change.kind() != Kind.RENAMED_TO) {
      add(change);
    } else if (ShadowTables.isHelperOf(change.table(), change.otherName())
        && isHelper(change.table())
        && !history(change.otherName()).isGone()) {
      swapIn(change);
    } else if (ShadowTables.isHelperOf(change.otherName(), change.table()) && awaitsSwap(change)) {
      addAlter(change.id(), change.table(), change.position(), List.of(), "");
    } else {
      List<ColumnChange> columns = history(change.table()).columns();
      add(change);
      add(change.arrival().with(columns));
    }
  }

  /**
   * A table that had no copy when its schema was dropped learns of it when its name is used again.
   */
  private void dropWithSchema(TableChange creation) {
    for (TableChange drop : history(creation.table().wholeSchema()).steps()) {
      if (creation.follows(drop.position())) {
        dropIfStanding(creation.table(), drop);
      }
    }
  }

  private void dropIfStanding(SourceTable table, TableChange schemaDrop) {
    if (history(table).standsUntil(schemaDrop)) {
      add(
          new TableChange(
              schemaDrop.id(), table, schemaDrop.position(), Kind.DROPPED, null, List.of(), ""));
    }
  }

  /** Whether a table is put aside only for as long as it takes to swap its helper in. */
  private boolean awaitsSwap(TableChange aside) {
    SourceTable table = aside.table();
    return aside.otherName().name().endsWith("_del")
        || Stream.of("_", "__", "___")
            .map(
                prefix ->
                    new SourceTable(
                        table.server(),
                        table.database(),
                        table.schema(),
                        prefix + table.name() + "_new"))
            .anyMatch(this::isHelper);
  }

  /** Percona's names are ordinary enough that it takes an ALTER, which its tool always runs. */
  private boolean isHelper(SourceTable table) {
    return ShadowTables.isGhost(table)
        || (ShadowTables.original(table).isPresent()
            && table.name().endsWith("_new")
            && !history(table).latestAlters().isEmpty());
  }

  /**
   * An online schema change has copied the rows into an altered helper, and now swaps that in. That
   * comes to the same ALTERs on the table itself.
   */
  private void swapIn(TableChange swap) {
    SourceTable table = swap.otherName();
    List<TableChange> alters = history(swap.table()).latestAlters();
    if (alters.isEmpty()) {
      String doubt = "An online schema change replaced the table, and its DDL was not seen.";
      addAlter(swap.id(), table, swap.position(), List.of(), doubt);
    }
    for (TableChange alter : alters) {
      addAlter(alter.id(), table, swap.position(), alter.columns(), alter.doubt());
    }
    add(swap.as(Kind.DISCARDED));
    links =
        links.with(links.cascades().stream().map(key -> key.renamed(swap.table(), table)).toList());
  }

  private void addAlter(
      long id, SourceTable table, Position position, List<ColumnChange> columns, String doubt) {
    add(new TableChange(id, table, position, Kind.ALTERED, null, columns, doubt));
  }

  private void add(TableChange change) {
    SourceHistory history = history(change.table()).with(change);
    changed.put(change.table(), history);
    history.steps().stream()
        .filter(step -> step.id() == change.id())
        .forEach(judged -> links = links.after(judged));
  }

  private SourceHistory history(SourceTable source) {
    SourceHistory pending = changed.get(source);
    return pending != null ? pending : catalog.history(source);
  }
}
