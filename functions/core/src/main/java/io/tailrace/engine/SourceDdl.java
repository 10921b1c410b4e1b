package io.tailrace.engine;

import io.tailrace.model.Cascade;
import io.tailrace.model.Change;
import io.tailrace.model.Position;
import io.tailrace.model.SchemaChange;
import io.tailrace.model.SourceLinks;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Router;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Takes in the records of the sources' DDL, and knows what they mean for other records. */
final class SourceDdl {
  private final Destination destination;
  private final TableCache tables;
  private final Router router;
  private final DeadLetterWriter deadLetters;
  private final Duration retention;
  private final Set<SourceTable> renamedIn = new LinkedHashSet<>();

  SourceDdl(
      Destination destination,
      TableCache tables,
      Router router,
      DeadLetterWriter deadLetters,
      Duration retention) {
    this.deadLetters = deadLetters;
    this.destination = destination;
    this.tables = tables;
    this.router = router;
    this.retention = retention;
  }

  /** Has the rules follow the renames that other functions have learnt of. */
  SourceLinks refresh() {
    SourceLinks links = destination.catalog().links();
    router.follow(links);
    deadLetters.follow(links);
    return links;
  }

  /**
   * Stores a record, and says whether its cascades are still unchecked. It commits, and is safe to
   * repeat.
   */
  boolean record(SchemaChange change) {
    destination.install();
    return destination
        .exclusively(
            editor -> new DdlRecorder(destination.catalog(), retention).record(change, editor))
        .orElse(false);
  }

  /**
   * Makes the tables follow a record that is stored.
   *
   * @return the cascades that may have been set off before they were known
   */
  List<Cascade> follow(SchemaChange change) {
    List<SourceTable> subjects = DdlRecorder.subjects(change, destination.catalog());
    tables.migrate(subjects);
    if (change.tables().stream()
        .anyMatch(table -> table.other() != null || !table.renames().isEmpty())) {
      renamedIn.addAll(subjects);
    }
    return refresh()
        .withConsequences(
            change.cascades().stream().filter(key -> mayHaveRun(key, change)).toList());
  }

  /** The sources with new names, whose records may have been set aside for coming before them. */
  List<SourceTable> takeRenamed() {
    List<SourceTable> taken = List.copyOf(renamedIn);
    renamedIn.clear();
    return taken;
  }

  /** PostgreSQL sends no DDL, so its changes need not wait for a look at the links. */
  static boolean mayHaveDdl(Change change) {
    Position.Log log = change.position().log();
    return log == null || log.name() != Position.Log.POSTGRESQL;
  }

  private boolean mayHaveRun(Cascade cascade, SchemaChange declaration) {
    Position declared = declaration.tables().get(0).position();
    return router.targets(cascade.parent()).stream()
        .flatMap(target -> tables.findIfAllowed(target).stream())
        .filter(parent -> !parent.state().watermark().isBeforeDdl(declared))
        .anyMatch(
            parent ->
                parent.state().coverage().sawDelete()
                    || (parent.state().coverage().sawUpdate()
                        && cascade.watchesMoreThan(parent.table().key())));
  }
}
