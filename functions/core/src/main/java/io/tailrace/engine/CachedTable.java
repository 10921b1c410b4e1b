package io.tailrace.engine;

import io.tailrace.schema.Table;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.TableState;

/** A table as this engine last saw it, with its state. A changed table is a new object. */
public final class CachedTable {
  /** How many keys are read, each time that a table is described, to see that their rows came. */
  private static final int PROBES = 200;

  private final TableLayout layout;
  private TableState state;
  private int probesLeft = PROBES;

  CachedTable(Table table, TableState state) {
    layout = new TableLayout(table);
    this.state = state;
  }

  public Table table() {
    return layout.table();
  }

  public TableLayout layout() {
    return layout;
  }

  /** The state as of the last commit that this engine knows of. It must not be changed. */
  public TableState state() {
    return state;
  }

  public void committed(TableState latest) {
    state = latest;
  }

  /** Whether to read a key that could be written unread. */
  public boolean takeProbe() {
    return probesLeft > 0 && probesLeft-- > 0;
  }
}
