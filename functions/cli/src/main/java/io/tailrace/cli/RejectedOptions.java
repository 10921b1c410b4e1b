package io.tailrace.cli;

import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.Engine;
import io.tailrace.engine.RejectedFilter;
import io.tailrace.engine.RejectedRecord;
import io.tailrace.model.Rejection.Reason;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A mixin that chooses set-aside records. */
final class RejectedOptions {
  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description = "Only records of this source table, with or without its schema.")
  private @Nullable String table;

  @Option(
      names = "--reason",
      paramLabel = "REASON",
      description = "Only records set aside as one of: ${COMPLETION-CANDIDATES}.")
  private @Nullable Reason reason;

  RejectedFilter filter(@Nullable String id) {
    if (id != null && id.isBlank()) {
      throw new InvalidSetting("The id is empty. `tailrace rejected` lists the ids.");
    }
    return new RejectedFilter(table, reason, id);
  }

  /** The filter for a command that acts: the start of an id must mean exactly one record. */
  RejectedFilter resolve(Engine engine, @Nullable String id) {
    return filter(id == null ? null : theOne(engine, id).id());
  }

  RejectedRecord theOne(Engine engine, @Nullable String id) {
    List<RejectedRecord> found = new ArrayList<>();
    engine.rejected(
        filter(id),
        record -> {
          if (!found.isEmpty()) {
            throw new InvalidSetting("Several ids start with %s. Give more of it.".formatted(id));
          }
          found.add(record);
        });
    if (found.isEmpty()) {
      throw new CommandFailed("No set-aside record has the id %s.".formatted(id));
    }
    return found.get(0);
  }
}
