package io.tailrace.storage;

import io.tailrace.model.ColumnType;
import io.tailrace.model.Conversion;
import io.tailrace.model.Position;
import io.tailrace.model.Precedence;
import io.tailrace.model.Row;
import io.tailrace.model.TypeNames;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import io.tailrace.schema.Cells;
import io.tailrace.schema.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A key change, remembered under the old key with the values that the row had just before. The
 * source sends unchanged large values only under the old key, and the two halves of the change,
 * like the old key's last updates, can arrive in any order.
 */
public final class KeyChange {
  /** A value is {@link Row#UNSENT} once both halves have come and it is forgotten here. */
  private record Cell(@Nullable Object value, ColumnVersion columnVersion) {}

  private final Position position;
  private final Key target;
  private boolean arrived;

  /**
   * Until the delete half comes, the old key's partition may be behind. The values here may then be
   * those of an earlier row, whose own key change has yet to ask for them.
   */
  private boolean awaitsDelete;

  private final Map<Integer, Cell> cells = new TreeMap<>();

  public KeyChange(Position position, Key target, boolean awaitsDelete) {
    this.awaitsDelete = awaitsDelete;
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

  /** Notes that the delete half has come, and says whether that is news. */
  public boolean leave() {
    boolean news = awaitsDelete;
    awaitsDelete = false;
    return news;
  }

  private boolean isComplete() {
    return arrived && !awaitsDelete;
  }

  public boolean has(int column) {
    Cell cell = cells.get(column);
    return cell != null && !cell.columnVersion().missing() && Row.isSent(cell.value());
  }

  public @Nullable Object value(int column) {
    Cell cell = cells.get(column);
    return cell == null || !Row.isSent(cell.value()) ? null : cell.value();
  }

  /** Takes what an image of the old key knows of the time before, and lists the columns gained. */
  public List<Integer> learn(RowImage image) {
    List<Integer> gained = new ArrayList<>();
    for (int column = 0; column < image.cells().length; column++) {
      Object value = image.cells()[column];
      if (Cells.isValue(value)
          && learn(column, new Cell(value, image.version().columnVersion(column)))) {
        gained.add(column);
      }
    }
    return gained;
  }

  /** Takes what another change of the same key knows of the time before this one. */
  public List<Integer> learn(KeyChange other) {
    return other.cells.entrySet().stream()
        .filter(
            cell -> Row.isSent(cell.getValue().value()) && learn(cell.getKey(), cell.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Takes a value that an earlier key change brought to the old key, and that came late. */
  public boolean inherit(Position earlier, int column, @Nullable Object value) {
    Cell cell = cells.get(column);
    return cell != null
        && cell.columnVersion().isInheritedAt(earlier)
        && learn(
            column,
            new Cell(value, new ColumnVersion(cell.columnVersion().position(), true, false)));
  }

  private boolean learn(int column, Cell offered) {
    Position from = offered.columnVersion().position();
    boolean earlier =
        from.equals(Position.NONE)
            || (Precedence.supersedes(position, from) && !Precedence.sameChange(position, from));
    Cell held = cells.get(column);
    boolean better =
        held == null
            ? !offered.columnVersion().equals(ColumnVersion.MISSING)
            : offered.columnVersion().replaces(held.columnVersion());
    if (earlier && better) {
      cells.put(column, offered);
    }
    return earlier && better;
  }

  /** The types are those of the table's columns and of its key. */
  public static byte[] encode(
      List<KeyChange> keyChanges, List<ColumnType> types, List<ColumnType> keyTypes) {
    BinaryCodec.Out out = new BinaryCodec.Out();
    out.list(keyChanges, keyChange -> keyChange.write(out, types, keyTypes));
    keyChanges.forEach(keyChange -> out.flag(keyChange.arrived));
    keyChanges.forEach(keyChange -> out.flag(keyChange.awaitsDelete));
    return out.bytes();
  }

  public static List<KeyChange> decode(
      byte[] stored, List<ColumnType> types, List<ColumnType> keyTypes) {
    BinaryCodec.In in = new BinaryCodec.In(stored);
    List<KeyChange> keyChanges = in.list(() -> read(in, types, keyTypes));
    // Storage format 1 ends before the flags.
    keyChanges.forEach(keyChange -> keyChange.arrived = in.hasMore() && in.flag());
    keyChanges.forEach(keyChange -> keyChange.awaitsDelete = in.hasMore() && in.flag());
    for (KeyChange keyChange : keyChanges) {
      if (keyChange.isComplete()) {
        keyChange.cells.replaceAll((column, cell) -> new Cell(Row.UNSENT, cell.columnVersion()));
      }
    }
    return keyChanges;
  }

  private void write(BinaryCodec.Out out, List<ColumnType> types, List<ColumnType> keyTypes) {
    out.position(position);
    for (int i = 0; i < keyTypes.size(); i++) {
      writeValue(out, target.values()[i], keyTypes.get(i));
    }
    out.list(
        cells.entrySet(),
        cell -> {
          out.number(cell.getKey());
          writeValue(out, isComplete() ? null : cell.getValue().value(), types.get(cell.getKey()));
          cell.getValue().columnVersion().write(out);
        });
  }

  private static KeyChange read(
      BinaryCodec.In in, List<ColumnType> types, List<ColumnType> keyTypes) {
    Position position = in.position();
    @Nullable Object[] key = keyTypes.stream().map(type -> readValue(in, type)).toArray();
    KeyChange keyChange = new KeyChange(position, new Key(key), false);
    for (int left = in.count(); left > 0; left--) {
      int column = in.count();
      keyChange.cells.put(
          column, new Cell(readValue(in, types.get(column)), ColumnVersion.read(in)));
    }
    return keyChange;
  }

  private static void writeValue(BinaryCodec.Out out, @Nullable Object value, ColumnType type) {
    out.flag(value != null);
    if (value != null) {
      out.text(type.toString()).text(ValueText.of(value, type));
    }
  }

  /** The column may have been widened since. */
  private static @Nullable Object readValue(BinaryCodec.In in, ColumnType type) {
    if (!in.flag()) {
      return null;
    }
    ColumnType written = TypeNames.parse(in.text()).orElseThrow();
    return Conversion.convert(ValueParser.parse(in.text(), written), written, type);
  }
}
