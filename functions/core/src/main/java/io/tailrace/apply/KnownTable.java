package io.tailrace.apply;

import io.tailrace.catalog.Progress;
import io.tailrace.evolve.Table;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A table as this engine last saw it, with its progress. */
final class KnownTable {
  /** How many keys are read, each time that a table is described, to see that their rows came. */
  private static final int PROBES = 200;

  private final Table table;
  private @Nullable Progress progress;
  private @Nullable Layout layout;
  private int probesLeft = PROBES;

  /** The progress is null for a table that the catalog does not have yet. */
  KnownTable(Table table, @Nullable Progress progress) {
    this.table = table;
    this.progress = progress;
  }

  Table table() {
    return table;
  }

  boolean isSaved() {
    return progress != null;
  }

  Progress progress() {
    return Objects.requireNonNull(progress);
  }

  void committed(Progress latest) {
    progress = latest;
  }

  /** Whether to read a key that could be written unread. */
  boolean takeProbe() {
    return probesLeft > 0 && probesLeft-- > 0;
  }

  Layout layout() {
    if (layout == null) {
      layout = new Layout(table);
    }
    return layout;
  }
}
