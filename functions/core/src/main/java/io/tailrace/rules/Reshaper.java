package io.tailrace.rules;

import io.tailrace.cache.BoundedCache;
import io.tailrace.model.Change;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the rows of changes, working out how only once for each schema. Any thread may use it.
 */
public final class Reshaper {

  /** How to get one value of the new row from the old row. */
  public interface Cell {
    @Nullable Object from(Row row);

    static Cell at(int index) {
      return row -> row.value(index);
    }

    /** Changes the values that are sent and not null. */
    default Cell then(UnaryOperator<@Nullable Object> change) {
      return row -> {
        Object value = from(row);
        return value == null || !Row.isSent(value) ? value : change.apply(value);
      };
    }
  }

  /** A new schema and its cells. Without cells, rows stay as they are. */
  public record Reshape(Schema schema, @Nullable List<Cell> cells) {}

  private record Planned(Schema schema, Reshape reshape) {}

  private final Function<Schema, Reshape> plan;
  private final BoundedCache<Schema, Reshape> reshapes = new BoundedCache<>();
  private volatile @Nullable Planned last;

  public Reshaper(Function<Schema, Reshape> plan) {
    this.plan = plan;
  }

  public Change apply(Change change) {
    if (change instanceof Change.Upsert c) {
      if (keeps(c.row()) && keeps(c.before())) {
        return c;
      }
      return new Change.Upsert(
          c.origin(),
          c.table(),
          c.position(),
          c.operation(),
          apply(c.row()),
          applyIfAny(c.before()));
    } else if (change instanceof Change.Delete c) {
      return new Change.Delete(
          c.origin(), c.table(), c.position(), apply(c.before()), applyIfAny(c.newKey()));
    } else if (change instanceof Change.Tombstone c) {
      return new Change.Tombstone(
          c.origin(), c.table(), c.position(), apply(c.key()), applyIfAny(c.newKey()));
    } else if (change instanceof Change.Definition c) {
      return new Change.Definition(
          c.origin(), c.table(), c.position(), reshape(c.schema()).schema());
    }
    return change;
  }

  private boolean keeps(@Nullable Row row) {
    return row == null || reshape(row.schema()).cells() == null;
  }

  private @Nullable Row applyIfAny(@Nullable Row row) {
    return row == null ? null : apply(row);
  }

  private Row apply(Row row) {
    Reshape reshape = reshape(row.schema());
    List<Cell> cells = reshape.cells();
    if (cells == null) {
      return row;
    }
    @Nullable Object[] values = new Object[cells.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = cells.get(i).from(row);
    }
    return new Row(reshape.schema(), values);
  }

  private Reshape reshape(Schema schema) {
    Planned known = last;
    if (known == null || !known.schema().equals(schema)) {
      synchronized (reshapes) {
        known = new Planned(schema, reshapes.get(schema, plan, schema.weight()));
      }
      last = known;
    }
    return known.reshape();
  }
}
