package io.tailrace.fold;

import io.tailrace.model.ColumnType;
import io.tailrace.model.Conversion;
import io.tailrace.model.Position;
import io.tailrace.model.Precedence;
import io.tailrace.model.Row;
import io.tailrace.model.TypeNames;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A key change, remembered under the old key with the values that the row had just before. The
 * source sends unchanged large values only under the old key, and the two halves of the change,
 * like the old key's last updates, can arrive in any order.
 */
public final class Move {
  /** A value is {@link Row#UNSENT} once it has been handed to the new row and forgotten here. */
  private record Cell(@Nullable Object value, Provenance provenance) {}

  private final Position position;
  private final Key target;
  private boolean arrived;
  private final Map<Integer, Cell> cells = new TreeMap<>();

  public Move(Position position, Key target) {
    this.position = position;
    this.target = target;
  }

  public Position position() {
    return position;
  }

  public Key target() {
    return target;
  }

  public boolean is(Position moment, Key to) {
    return target.equals(to) && Precedence.sameMoment(position, moment);
  }

  /** Notes that the new row is there, and says whether that is news. */
  public boolean arrive() {
    boolean news = !arrived;
    arrived = true;
    return news;
  }

  public boolean has(int column) {
    Cell cell = cells.get(column);
    return cell != null && !cell.provenance().missing() && Row.isSent(cell.value());
  }

  public @Nullable Object value(int column) {
    Cell cell = cells.get(column);
    return cell == null || !Row.isSent(cell.value()) ? null : cell.value();
  }

  /** Takes what an image of the old key knows of the time before, and lists the columns gained. */
  public List<Integer> learn(Image image) {
    List<Integer> gained = new ArrayList<>();
    for (int column = 0; column < image.cells().length; column++) {
      Object value = image.cells()[column];
      if (Cells.isValue(value)
          && learn(column, new Cell(value, image.stamp().provenance(column)))) {
        gained.add(column);
      }
    }
    return gained;
  }

  /** Takes what a later move of the same key knows of the time before this one. */
  public List<Integer> learn(Move other) {
    return other.cells.entrySet().stream()
        .filter(
            cell -> Row.isSent(cell.getValue().value()) && learn(cell.getKey(), cell.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Takes a value that an earlier move brought to the old key, and that has only now arrived. */
  public boolean inherit(Position earlier, int column, @Nullable Object value) {
    Cell cell = cells.get(column);
    return cell != null
        && cell.provenance().isInheritedAt(earlier)
        && learn(
            column, new Cell(value, new Provenance(cell.provenance().position(), true, false)));
  }

  private boolean learn(int column, Cell offered) {
    Position from = offered.provenance().position();
    boolean earlier =
        from.equals(Position.NONE)
            || (Precedence.supersedes(position, from) && !Precedence.sameChange(position, from));
    Cell held = cells.get(column);
    boolean better =
        held == null
            ? !offered.provenance().equals(Provenance.MISSING)
            : offered.provenance().replaces(held.provenance());
    if (earlier && better) {
      cells.put(column, offered);
    }
    return earlier && better;
  }

  /** The types are those of the table's columns and of its key. */
  public static byte[] encode(List<Move> moves, List<ColumnType> types, List<ColumnType> keyTypes) {
    Wire.Out out = new Wire.Out();
    out.list(moves, move -> move.write(out, types, keyTypes));
    moves.forEach(move -> out.flag(move.arrived));
    return out.bytes();
  }

  public static List<Move> decode(
      byte[] stored, List<ColumnType> types, List<ColumnType> keyTypes) {
    // Storage format 1 ends before the flags, and so reads as none being set.
    Wire.In in = new Wire.In(Arrays.copyOf(stored, stored.length + new Wire.In(stored).count()));
    List<Move> moves = in.list(() -> read(in, types, keyTypes));
    for (Move move : moves) {
      if (in.flag()) {
        move.arrived = true;
        move.cells.replaceAll((column, cell) -> new Cell(Row.UNSENT, cell.provenance()));
      }
    }
    return moves;
  }

  private void write(Wire.Out out, List<ColumnType> types, List<ColumnType> keyTypes) {
    out.position(position);
    for (int i = 0; i < keyTypes.size(); i++) {
      writeValue(out, target.values()[i], keyTypes.get(i));
    }
    out.list(
        cells.entrySet(),
        cell -> {
          out.number(cell.getKey());
          writeValue(out, arrived ? null : cell.getValue().value(), types.get(cell.getKey()));
          cell.getValue().provenance().write(out);
        });
  }

  private static Move read(Wire.In in, List<ColumnType> types, List<ColumnType> keyTypes) {
    Position position = in.position();
    @Nullable Object[] key = keyTypes.stream().map(type -> readValue(in, type)).toArray();
    Move move = new Move(position, new Key(key));
    for (int left = in.count(); left > 0; left--) {
      int column = in.count();
      move.cells.put(column, new Cell(readValue(in, types.get(column)), Provenance.read(in)));
    }
    return move;
  }

  private static void writeValue(Wire.Out out, @Nullable Object value, ColumnType type) {
    out.flag(value != null);
    if (value != null) {
      out.text(type.toString()).text(ValueText.of(value, type));
    }
  }

  /** The column may have been widened since. */
  private static @Nullable Object readValue(Wire.In in, ColumnType type) {
    if (!in.flag()) {
      return null;
    }
    ColumnType written = TypeNames.parse(in.text()).orElseThrow();
    return Objects.requireNonNull(
        Conversion.convert(ValueParser.parse(in.text(), written), written, type));
  }
}
