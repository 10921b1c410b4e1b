package io.tailrace.engine;

import io.tailrace.model.KnownSource;
import io.tailrace.model.SourceLinks;
import io.tailrace.model.SourceTable;
import io.tailrace.schema.Capabilities;
import io.tailrace.schema.Naming;
import io.tailrace.schema.SchemaPlan;
import io.tailrace.schema.SchemaPlanner;
import io.tailrace.schema.SchemaRequirement;
import io.tailrace.schema.SourceHistory;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableDescription;
import io.tailrace.storage.DdlCodec;
import io.tailrace.storage.Health;
import io.tailrace.storage.TableState;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** What a destination knows about its tables and their sources. */
public interface Catalog {
  Capabilities capabilities();

  Naming naming();

  /** Describes a table, or anything else that holds its name, as it really is. */
  Optional<TableDescription> describe(String name);

  /** What it takes for a table to meet these requirements in this destination. */
  default SchemaPlan plan(Table table, Collection<SchemaRequirement> requirements) {
    return SchemaPlanner.plan(table, requirements, capabilities(), naming());
  }

  /** The statements that would carry out a plan. */
  List<String> statements(SchemaPlan plan);

  /** The table of this name as Tailrace last saved it. */
  Optional<Table> definition(String name);

  /** The table that a source gets without a rule. */
  Optional<Table> definition(SourceTable owner);

  List<Table> definitions();

  /** Saves a definition under the name that someone has given its table. */
  void rename(String formerName, Table renamed);

  Optional<TableState> state(Table table);

  /** The names of the tables that have an unfinished truncate. */
  List<String> truncating();

  /** Changes a table's health outside any batch. */
  void amendHealth(Table table, Consumer<Health> change);

  /** Every source that has shown, including those of which only the shape is known. */
  List<KnownSource> seenSources();

  /**
   * Those of them that may be this one, given that formats differ in how much of a name they carry.
   */
  List<KnownSource> seenSources(SourceTable table);

  /** The sources whose records some table has taken. */
  default List<KnownSource> sources() {
    return taken(seenSources());
  }

  default List<KnownSource> sources(SourceTable table) {
    return taken(seenSources(table));
  }

  private static List<KnownSource> taken(List<KnownSource> seen) {
    return seen.stream().filter(source -> !source.shapeOnly()).toList();
  }

  Optional<String> checkpoint(String name);

  default SourceHistory history(SourceTable source) {
    return checkpoint(DdlCodec.checkpoint(source))
        .map(DdlCodec::history)
        .orElse(SourceHistory.EMPTY);
  }

  default SourceLinks links() {
    return checkpoint(DdlCodec.LINKS).map(DdlCodec::links).orElse(SourceLinks.NONE);
  }

  List<TableStatus> status();
}
