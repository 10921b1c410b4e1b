package io.tailrace.storage;

import io.tailrace.model.Position;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a row's {@code _tailrace_position} holds: its last change, and for the columns that this
 * change did not send, where their values came from. So a late change can still fill them in.
 *
 * @param source the place of the row's source among the table's
 * @param width if not 0, the columns from this place on came later and may be missing
 * @param older by column place
 */
public record RowVersion(
    int source, Position position, int width, Map<Integer, ColumnVersion> older) {
  /** Stands for a row that someone else wrote, which every change supersedes. */
  public static final RowVersion FOREIGN = new RowVersion(-1, Position.NONE, 0, Map.of());

  public RowVersion(int source, Position position) {
    this(source, position, 0, Map.of());
  }

  public ColumnVersion columnVersion(int column) {
    ColumnVersion known = older.get(column);
    if (known != null) {
      return known;
    }
    return width > 0 && column >= width ? ColumnVersion.MISSING : ColumnVersion.of(position);
  }

  public long missingValues() {
    return older.isEmpty() ? 0 : older.values().stream().filter(ColumnVersion::missing).count();
  }

  public RowVersion with(int column, ColumnVersion columnVersion) {
    Map<Integer, ColumnVersion> changed = new HashMap<>(older);
    changed.put(column, columnVersion);
    return new RowVersion(source, position, width, changed);
  }

  public byte[] encode() {
    BinaryCodec.Out out =
        new BinaryCodec.Out().number(source + 1L).position(position).number(width);
    if (older.isEmpty()) {
      return out.number(0).bytes();
    }
    Map<ColumnVersion, List<Integer>> groups =
        older.keySet().stream().collect(Collectors.groupingBy(this::columnVersion));
    out.list(
        groups.entrySet(),
        group -> {
          group.getKey().write(out);
          out.list(group.getValue(), column -> out.number(column));
        });
    return out.bytes();
  }

  public static RowVersion decode(@Nullable Object stored) {
    if (!(stored instanceof byte[] bytes) || bytes.length == 0) {
      return FOREIGN;
    }
    BinaryCodec.In in = new BinaryCodec.In(bytes);
    int source = in.count() - 1;
    Position position = in.position();
    int width = in.count();
    Map<Integer, ColumnVersion> older = new HashMap<>();
    for (int groups = in.count(); groups > 0; groups--) {
      ColumnVersion columnVersion = ColumnVersion.read(in);
      in.list(in::count).forEach(column -> older.put(column, columnVersion));
    }
    return new RowVersion(source, position, width, older);
  }
}
