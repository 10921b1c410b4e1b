package io.tailrace.storage;

import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.Gap;
import io.tailrace.model.Position;
import io.tailrace.model.Schema;
import io.tailrace.model.TypeNames;
import io.tailrace.schema.Widening;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a source's rows had at some position.
 *
 * @param stated whether the types are the source's own, and not inferred from values
 */
record RowShape(Position position, boolean snapshot, boolean stated, Schema schema) {
  /** The subject of the gap that a changed order of columns opens. */
  static final String ORDER = "";

  private static final Set<Kind> NUMBERS = Set.of(Kind.INT64, Kind.DECIMAL, Kind.FLOAT64);

  /** The shape of rows whose types are not known. */
  static RowShape named(Position position, Stream<String> names) {
    return new RowShape(
        position,
        false,
        false,
        new Schema(
            names.distinct().map(name -> new Column(name, ColumnType.UNKNOWN)).toList(), null));
  }

  /** A schema with the true precision of its times, which their columns are wider than. */
  static Schema precise(Schema routed, Schema sent) {
    List<Column> columns = new ArrayList<>();
    for (Column column : routed.columns()) {
      int place = sent.indexOf(column.name());
      Column original = place < 0 ? column : sent.columns().get(place);
      boolean coarse = original.inMillis() && original.type().equals(column.type());
      columns.add(
          new Column(
              column.name(), coarse ? ColumnType.sized(column.type().kind(), 3) : column.type()));
    }
    return new Schema(columns, null);
  }

  static Gap gap(String column, String detail) {
    return new Gap(Gap.Kind.SCHEMA_CHANGE, "shape " + column, detail.formatted(column));
  }

  List<String> names() {
    return schema.names();
  }

  /** Whether a later shape adds nothing to this one. */
  boolean covers(RowShape later) {
    return snapshot == later.snapshot
        && (schema.equals(later.schema)
            || (!isFinerIn(later)
                && schema.columns().size() == later.schema.columns().size()
                && gapsBefore(later).isEmpty()));
  }

  private boolean isFinerIn(RowShape later) {
    return stated
        && later.schema.columns().stream()
            .anyMatch(column -> isWider(column.type(), schema.typeOf(column.name())));
  }

  /** A wider type is no doubt, but a later return to the narrower one is. */
  private static boolean isWider(ColumnType type, @Nullable ColumnType old) {
    return old != null && type.kind() == old.kind() && !type.equals(old);
  }

  /** What rows of this shape may lack once the source's rows have a later one. */
  List<Gap> gapsBefore(RowShape later) {
    List<Gap> gaps = new ArrayList<>();
    boolean bothStated = stated && later.stated;
    int furthest = -1;
    for (Column column : later.schema.columns()) {
      int place = schema.indexOf(column.name());
      if (place < 0) {
        gaps.add(
            gap(
                column.name(),
                "The column %s is new, and no event proves what the older rows have in it."));
      } else if (mayChangeValues(schema.columns().get(place).type(), column.type(), bothStated)) {
        gaps.add(
            gap(
                column.name(),
                "The column %s has another type, and no event shows what became of its values."));
      } else if (place < furthest && bothStated) {
        gaps.add(
            gap(
                ORDER,
                "The columns are in another order, as when one is dropped and added again."));
      }
      furthest = Math.max(furthest, place);
    }
    return gaps;
  }

  private static boolean mayChangeValues(ColumnType old, ColumnType type, boolean stated) {
    Set<Kind> kinds = EnumSet.of(old.kind(), type.kind());
    if (kinds.contains(Kind.UNKNOWN)
        || kinds.contains(Kind.UNTYPED)
        || (!stated && NUMBERS.containsAll(kinds))) {
      return false;
    } else if (kinds.equals(Set.of(Kind.ARRAY))) {
      return mayChangeValues(old.items(), type.items(), stated);
    } else if (kinds.size() == 1) {
      return stated
          && !Widening.join(old, type).equals(type)
          && old.kind() != Kind.TEXT
          && old.kind() != Kind.BYTES;
    }
    // MySQL's snapshot calls a number what its binlog calls a boolean.
    boolean flag = kinds.equals(Set.of(Kind.BOOLEAN, Kind.INT16));
    return !flag
        && !(old.kind().isInteger() && (type.kind().isInteger() || type.kind() == Kind.DECIMAL));
  }

  void write(BinaryCodec.Out out) {
    out.position(position).flag(snapshot).flag(stated);
    out.list(
        schema.columns(),
        column ->
            out.text(column.name())
                .text(column.type().kind() == Kind.UNTYPED ? "" : column.type().toString()));
  }

  static RowShape read(BinaryCodec.In in) {
    return new RowShape(
        in.position(),
        in.flag(),
        in.flag(),
        new Schema(
            in.list(
                () -> new Column(in.text(), TypeNames.parse(in.text()).orElse(ColumnType.UNKNOWN))),
            null));
  }
}
