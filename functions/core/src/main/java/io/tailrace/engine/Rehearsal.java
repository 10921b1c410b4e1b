package io.tailrace.engine;

import io.tailrace.model.SourceTable;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableDescription;
import io.tailrace.storage.CatalogJson;
import io.tailrace.storage.TableState;
import java.util.Optional;

/**
 * A dry run that goes on to merge and encode its rows, which is how their code gets compiled ahead
 * of real work. Its tables exist only in memory, so the destination must be one that stores
 * nothing.
 *
 * <p>It gives tables back as a database would. Code that is compiled for planned tables alone is
 * thrown away when the first stored one comes.
 */
public final class Rehearsal extends DryRun {
  private final Destination discarding;

  public Rehearsal(Destination discarding) {
    super(discarding);
    this.discarding = discarding;
  }

  @Override
  public Transaction transaction() {
    return discarding.transaction();
  }

  @Override
  public boolean favoursPipelining() {
    return discarding.favoursPipelining();
  }

  @Override
  public Optional<Table> definition(String name) {
    return super.definition(name).map(Rehearsal::readBack);
  }

  @Override
  public Optional<Table> definition(SourceTable owner) {
    return super.definition(owner).map(Rehearsal::readBack);
  }

  private static Table readBack(Table table) {
    return CatalogJson.table(table.name(), CatalogJson.of(table));
  }

  @Override
  public Optional<TableState> state(Table table) {
    return super.state(table)
        .map(state -> TableState.decode(0, 0, state.encode(), state.encodeFindings()));
  }

  @Override
  public Optional<TableDescription> describe(String name) {
    return super.describe(name)
        .map(
            planned ->
                new TableDescription(
                    planned.columns().stream().map(column -> created(column, planned)).toList(),
                    planned.indexes()));
  }

  private TableDescription.Column created(TableDescription.Column column, TableDescription table) {
    return new TableDescription.Column(
        column.name(),
        capabilities().reportedType(column.type()),
        capabilities().reportedName(column.type()),
        table.indexes().stream().noneMatch(index -> index.columns().contains(column.name())),
        false,
        false);
  }
}
