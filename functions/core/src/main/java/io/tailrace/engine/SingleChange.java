package io.tailrace.engine;

import io.tailrace.model.Change;
import io.tailrace.model.Checkpoints;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Origin;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Rejection;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes the one change that a set-aside record decodes to, and writes nothing. */
final class SingleChange implements DecodeContext {
  private final DecodeContext context;
  private @Nullable Change change;

  private SingleChange(DecodeContext context) {
    this.context = context;
  }

  /** Empty if the record cannot be read, or is a file of many rows. */
  static Optional<Change> of(RawRecord kept, Replayer replayer, DecodeContext context) {
    SingleChange sink = new SingleChange(context);
    try {
      replayer.replay(kept, sink);
      return Optional.ofNullable(sink.change);
    } catch (RuntimeException unreadable) {
      return Optional.empty();
    }
  }

  @Override
  public void accept(Change decoded) {
    if (!(decoded instanceof Change.Definition)) {
      if (change != null) {
        throw new InvalidValue("it holds several changes");
      }
      change = decoded;
    }
  }

  @Override
  public void reject(Origin origin, @Nullable SourceTable table, Rejection rejection) {
    throw new InvalidValue("it cannot be read");
  }

  @Override
  public SourceSchemas sourceSchemas() {
    return context.sourceSchemas();
  }

  @Override
  public Checkpoints checkpoints() {
    return context.checkpoints();
  }
}
