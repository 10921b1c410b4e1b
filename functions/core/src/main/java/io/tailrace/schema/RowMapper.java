package io.tailrace.schema;

import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.rules.ColumnRules.Fallback;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Target;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Puts one target's changes into the columns and types of its table, on any thread. */
public final class RowMapper {
  /** The table must grow before it can take a row. */
  public static final class MustGrow extends RuntimeException {
    private final transient SchemaRequirement requirement;
    private final transient Refusal otherwise;

    MustGrow(SchemaRequirement requirement, Refusal otherwise) {
      super(null, null, false, false);
      this.requirement = requirement;
      this.otherwise = otherwise;
    }

    public SchemaRequirement requirement() {
      return requirement;
    }

    /** Why the row is set aside if the table cannot grow. */
    public Refusal otherwise() {
      return otherwise;
    }
  }

  /**
   * How the rows of one schema map to the table.
   *
   * @param places for each of the schema's columns its place in the table, or -1
   * @param blank what the table's other columns get
   */
  private record Mapping(int[] places, @Nullable Object[] blank) {}

  private final TableLayout layout;
  private final Table table;
  private final Target target;
  private final Capabilities database;
  private final int source;
  private final int[] notNull;
  private final Map<Schema, Mapping> mappings = new ConcurrentHashMap<>();

  public RowMapper(TableLayout layout, Target target, Capabilities database) {
    this.layout = layout;
    this.target = target;
    this.database = database;
    table = layout.table();
    source = table.indexOf(target.source());
    notNull =
        IntStream.range(0, table.columns().size())
            .filter(i -> !table.columns().get(i).acceptsNull())
            .filter(i -> !table.columns().get(i).name().startsWith(OwnColumn.PREFIX))
            .toArray();
  }

  /**
   * Passes on all of a change's edits, or none.
   *
   * @throws Refusal if the table can never take it
   * @throws MustGrow if the table must grow first
   */
  public void map(Routed routed, Consumer<Edit> edits) {
    Change change = routed.change();
    if (change instanceof Change.Upsert upsert) {
      addUpsert(routed, upsert, edits);
    } else if (change instanceof Change.Delete delete && table.isKeyless()) {
      edits.accept(
          new Edit(routed, source, Operation.DELETE, null, null, oldRow(delete.before()), null));
    } else if (change instanceof Change.Delete delete) {
      Key key = keyOf(delete.before());
      if (key == null) {
        throw noKey();
      }
      Key newKey = keyOf(delete.newKey());
      @Nullable Object[] before = newKey == null ? null : oldRowIfKnown(delete.before());
      edits.accept(new Edit(routed, source, Operation.DELETE, key, null, before, newKey));
    } else if (change instanceof Change.Tombstone tombstone) {
      Key key =
          table.isReady() && !table.isKeyless() && source >= 0 ? keyOf(tombstone.key()) : null;
      if (key != null) {
        edits.accept(
            new Edit(routed, source, Operation.DELETE, key, null, null, keyOf(tombstone.newKey())));
      }
    } else if (change instanceof Change.Truncate) {
      edits.accept(new Edit(routed, source, Operation.TRUNCATE, null, null, null, null));
    }
  }

  private void addUpsert(Routed routed, Change.Upsert upsert, Consumer<Edit> edits) {
    Operation operation = upsert.operation();
    @Nullable Object[] after = cells(upsert.row());
    if (table.isKeyless()) {
      checkNulls(after);
      @Nullable Object[] before = operation == Operation.UPDATE ? oldRow(upsert.before()) : null;
      for (int i = 0; before != null && i < after.length; i++) {
        after[i] = Row.isSent(after[i]) ? after[i] : before[i];
      }
      edits.accept(new Edit(routed, source, operation, null, after, before, null));
      return;
    }
    for (int place : layout.key()) {
      if (after[place] == null || !Cells.isValue(after[place])) {
        throw noKey();
      }
    }
    checkNulls(after);
    Key key = layout.keyOf(after);
    Key oldKey = keyOf(upsert.before());
    if (key.equals(oldKey)) {
      oldKey = null;
    } else if (oldKey != null && operation == Operation.UPDATE) {
      edits.accept(
          new Edit(
              routed, source, Operation.DELETE, oldKey, null, oldRowIfKnown(upsert.before()), key));
    }
    edits.accept(new Edit(routed, source, operation, key, after, null, oldKey));
  }

  /** The key in a row of any schema, or null if the row does not have all of it. */
  private @Nullable Key keyOf(@Nullable Row row) {
    if (row == null) {
      return null;
    }
    int[] places = layout.key();
    @Nullable Object[] values = new Object[places.length];
    for (int i = 0; i < places.length; i++) {
      TableColumn column = table.columns().get(places[i]);
      int index = row.schema().indexOf(Objects.requireNonNull(column.source()));
      Object value = index < 0 ? null : row.value(index);
      if (value == null || !Row.isSent(value)) {
        return null;
      }
      values[i] = fit(value, row.schema().columns().get(index).type(), column);
      if (values[i] == null) {
        return null;
      }
    }
    return new Key(values);
  }

  private @Nullable Object @Nullable [] oldRowIfKnown(@Nullable Row before) {
    try {
      return before != null
              && isWhole(before)
              && before.schema().columns().size() > layout.key().length
          ? cells(before)
          : null;
    } catch (Refusal | MustGrow ofValuesThatAreGone) {
      return null;
    }
  }

  private static boolean isWhole(Row row) {
    return IntStream.range(0, row.schema().columns().size())
        .allMatch(i -> Row.isSent(row.value(i)));
  }

  private @Nullable Object[] oldRow(@Nullable Row before) {
    if (before == null || !isWhole(before)) {
      throw new Refusal(
          Reason.BAD_KEY,
          "the table has no key, and the record has no full old row to find the row by. Give the"
              + " table a `key` in the rules, or have the source log whole rows.");
    }
    @Nullable Object[] cells = cells(before);
    for (int i = 0; i < cells.length; i++) {
      cells[i] = Row.isSent(cells[i]) ? cells[i] : Cells.UNTOUCHED;
    }
    return cells;
  }

  /** The row as {@link Cells}. */
  private @Nullable Object[] cells(Row row) {
    Mapping mapping = mappings.computeIfAbsent(row.schema(), this::mapping);
    @Nullable Object[] cells = mapping.blank().clone();
    int[] places = mapping.places();
    for (int i = 0; i < places.length; i++) {
      if (places[i] >= 0) {
        Object value = row.value(i);
        cells[places[i]] =
            value == null || !Row.isSent(value)
                ? value
                : fit(value, row.schema().columns().get(i).type(), table.columns().get(places[i]));
      }
    }
    return cells;
  }

  private Mapping mapping(Schema schema) {
    @Nullable Object[] blank = Cells.untouched(table.columns().size());
    for (int place : layout.data()) {
      blank[place] =
          switch (schema.absent()) {
            case NOT_IN_SOURCE -> Cells.UNTOUCHED;
            case UNSENT -> Row.UNSENT;
            case NULL -> null;
          };
    }
    int deleted = table.indexOf(OwnColumn.DELETED);
    if (deleted >= 0) {
      blank[deleted] = false;
    }
    int[] places =
        schema.columns().stream()
            .mapToInt(column -> table.indexOf(column.name()))
            .map(place -> place >= 0 && table.columns().get(place).isComputed() ? -1 : place)
            .toArray();
    return new Mapping(places, blank);
  }

  private @Nullable Object fit(Object value, ColumnType type, TableColumn column) {
    try {
      try {
        return ValueCoercion.fit(value, type, column, database);
      } catch (InvalidValue e) {
        Fallback fallback = target.fallback(Objects.requireNonNull(column.source()));
        Object nearest =
            fallback == Fallback.NEAREST
                ? ValueCoercion.nearest(value, type, column, database)
                : null;
        if (nearest == null && fallback != Fallback.NULL) {
          throw unstorable(column, e.getMessage());
        }
        return nearest;
      }
    } catch (ValueCoercion.TooNarrow e) {
      throw new MustGrow(
          new SchemaRequirement.Room(column.name(), e.needed()),
          unstorable(column, "it is too large, and a key or index allows no wider column"));
    }
  }

  private void checkNulls(@Nullable Object[] cells) {
    for (int place : notNull) {
      TableColumn column = table.columns().get(place);
      Object cell = cells[place];
      if (Cells.isUntouched(cell) ? !column.fillsItself() : cell == null || !Row.isSent(cell)) {
        throw new MustGrow(
            new SchemaRequirement.Nulls(column.name()),
            new Refusal(
                Reason.REFUSED,
                "it has no value for %s, which cannot be null.".formatted(column.name())));
      }
    }
  }

  private Refusal unstorable(TableColumn column, @Nullable String why) {
    return new Refusal(
        Reason.UNSTORABLE_VALUE,
        ("the value of %s cannot be stored as %s: %s. In the table's rule, choose another type with"
                + " `columns: {%1$s: %4$s}`, or another value with `unstorable: {%1$s: nearest}` or"
                + " `unstorable: {%1$s: null}`. Then run `tailrace replay`.")
            .formatted(
                column.source(),
                column.type(),
                why,
                column.type().kind() == ColumnType.Kind.TEXT ? "bytea" : "text"));
  }

  private Refusal noKey() {
    return new Refusal(
        Reason.BAD_KEY,
        "it has no value for the key %s. Check `key` in the rules, then run `tailrace replay`."
            .formatted(table.key()));
  }
}
