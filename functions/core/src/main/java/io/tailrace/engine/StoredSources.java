package io.tailrace.engine;

import io.tailrace.model.ColumnLayouts;
import io.tailrace.model.KnownSource;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Router;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Answers one delivery's questions about the source, from what the destination has stored. */
final class StoredSources implements SourceSchemas {
  private final Router router;
  private final TableCache tables;
  private final Delivery.Inquiry inquiry;
  private final Map<SourceTable, Optional<Schema>> schemas = new HashMap<>();
  private final Map<SourceTable, ColumnLayouts> layouts = new HashMap<>();
  private @Nullable List<KnownSource> known;
  private @Nullable List<KnownSource> established;

  StoredSources(Router router, TableCache tables, Delivery.Inquiry inquiry) {
    this.router = router;
    this.tables = tables;
    this.inquiry = inquiry;
  }

  /** Asking commits the batch, so an answer is kept until a change may have outdated it. */
  void forgetAnswers() {
    schemas.clear();
    layouts.clear();
    known = null;
  }

  @Override
  public Optional<Schema> find(SourceTable table) {
    return schemas.computeIfAbsent(
        table, unanswered -> inquiry.ask(catalog -> read(catalog, table)));
  }

  @Override
  public ColumnLayouts layouts(SourceTable table) {
    return layouts.computeIfAbsent(
        table,
        unanswered ->
            inquiry.ask(catalog -> catalog.seenSources(table)).stream()
                .map(KnownSource::layouts)
                .reduce(ColumnLayouts.NONE, ColumnLayouts::with));
  }

  @Override
  public List<SourceTable> onTopic(String topic) {
    return known().stream()
        .filter(source -> source.topics().contains(topic))
        .map(KnownSource::table)
        .toList();
  }

  @Override
  public List<KnownSource> established() {
    if (established == null) {
      established = known();
    }
    return established;
  }

  private List<KnownSource> known() {
    if (known == null) {
      known = inquiry.read(Catalog::seenSources);
    }
    return known;
  }

  @Override
  public boolean isCopied(SourceTable table) {
    return inquiry.ask(catalog -> !copies(table).isEmpty());
  }

  /**
   * A table that has the source's columns as they are speaks for it. It may have been adopted or
   * altered, and it is all that storage format 1 has.
   */
  private Optional<Schema> read(Catalog catalog, SourceTable source) {
    List<Table> copies =
        copies(source).stream().filter(table -> table.mode() != Mode.CHANGE_LOG).toList();
    Optional<Schema> copied = copies.stream().findFirst().map(Table::sourceSchema);
    boolean asInSource = copied.isPresent() && router.keepsColumns(source);
    if (asInSource && copies.get(0).sources().size() <= 1) {
      return copied;
    }
    return catalog.sources(source).stream()
        .reduce(KnownSource::with)
        .map(KnownSource::schema)
        .or(() -> asInSource ? copied : copied.map(schema -> keyAlone(source, schema)));
  }

  private Schema keyAlone(SourceTable source, Schema copied) {
    List<String> key = copied.key();
    return new Schema(
        List.of(),
        key == null ? null : key.stream().map(name -> router.sourceName(source, name)).toList());
  }

  private List<Table> copies(SourceTable source) {
    return tables.copies(router.targets(source));
  }
}
