package io.tailrace.engine;

import io.tailrace.model.TableChange;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Target;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.Floor;
import io.tailrace.storage.Floors;
import io.tailrace.storage.TableState;

/** A table as this engine last saw it, with its state. A changed table is a new object. */
public final class CachedTable {
  private final TableLayout layout;
  private final Floors floors;
  private TableState state;

  CachedTable(Table table, TableState state) {
    layout = new TableLayout(table);
    this.state = state;
    floors = state.floors();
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

  /** Whether a repair has read what this change did. A new floor comes with a new version. */
  boolean isBelowFloor(Routed routed) {
    Floor floor = floors.of(table(), routed.target().source());
    return floor != null && floor.covers(routed.original());
  }

  /** Whether a repair has read the table as this statement left it. */
  boolean isBelowFloor(Target target, TableChange step) {
    Floor floor = floors.of(table(), target.source());
    return floor != null && floor.covers(step.position());
  }

  boolean hasFloorsOf(CachedTable other) {
    return floors.equals(other.floors);
  }
}
