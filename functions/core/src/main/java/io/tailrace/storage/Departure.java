package io.tailrace.storage;

import io.tailrace.model.ColumnType.Kind;
import io.tailrace.model.Digest;
import io.tailrace.model.Position;
import io.tailrace.model.Precedence;
import io.tailrace.schema.Cells;
import io.tailrace.schema.Edit;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A row that left its key for another, remembered by a digest of its values.
 *
 * <p>Within one transaction a row can take a key before the old owner has left it, as in {@code SET
 * id = id + 1} under a deferrable key. The delete that follows is the old owner's. It is told by
 * its values, which are not those of the newcomer.
 *
 * @param columns the places of the values in the digest
 * @param settled the newest change at this key whose row is known to have left or gone
 */
public record Departure(Position position, BitSet columns, long digest, Position settled) {
  /** Kinds that a database gives back as they were written, so that a digest of them holds. */
  private static final Set<Kind> STABLE =
      EnumSet.complementOf(
          EnumSet.of(
              Kind.FLOAT32,
              Kind.FLOAT64,
              Kind.JSON,
              Kind.ARRAY,
              Kind.GEOMETRY,
              Kind.INTERVAL,
              Kind.ZONED_TIME));

  /** The departure that an edit is, or null unless it has the whole old row and keys can pass. */
  public static @Nullable Departure of(Edit edit, Table table) {
    @Nullable Object[] before = edit.before();
    if (before == null || !letsKeysPass(edit.position().log())) {
      return null;
    }
    BitSet columns = new BitSet();
    for (int place = 0; place < before.length; place++) {
      TableColumn column = table.columns().get(place);
      columns.set(
          place,
          column.isData() && STABLE.contains(column.type().kind()) && Cells.isValue(before[place]));
    }
    return new Departure(edit.position(), columns, digest(before, columns), Position.NONE);
  }

  /** Whether the change at this position came earlier in the same transaction, and still stands. */
  public boolean follows(Position earlier) {
    return mayPass(earlier, position)
        && Precedence.compare(earlier, position) < 0
        && !Precedence.sameChange(earlier, position)
        && (settled.equals(Position.NONE)
            || (Precedence.supersedes(earlier, settled)
                && !Precedence.sameChange(earlier, settled)));
  }

  /** Whether this is another row than the one that left. */
  public boolean spares(RowImage row) {
    return follows(row.version().position())
        && row.version().missingValues() == 0
        && columns.stream().allMatch(place -> Cells.isValue(row.cells()[place]))
        && digest(row.cells(), columns) != digest;
  }

  public Departure settledUpTo(Position earlier) {
    return follows(earlier) ? new Departure(position, columns, digest, earlier) : this;
  }

  /**
   * MySQL checks a key at each row, so no row can take one that another still has. Its row numbers
   * could not show that either, as they start again with each statement.
   */
  private static boolean letsKeysPass(Position.@Nullable Log log) {
    return log != null && log.grade() != Position.Grade.RECOUNTED;
  }

  /** Keys pass only within a transaction, whose changes all have its commit's time and place. */
  public static boolean mayPass(Position one, Position other) {
    Position.Log first = one.log();
    Position.Log second = other.log();
    return first != null
        && second != null
        && letsKeysPass(first)
        && !one.isSnapshot()
        && !other.isSnapshot()
        && Precedence.sameLog(first, second)
        && first.major() == second.major()
        && one.time() == other.time()
        && (one.time() != Position.UNKNOWN || first.major() != 0);
  }

  private static long digest(@Nullable Object[] cells, BitSet columns) {
    Digest digest = new Digest();
    columns.stream().forEach(place -> digest.add(cells[place]));
    return digest.number();
  }

  public byte[] encode() {
    return new BinaryCodec.Out()
        .position(position)
        .bytes(columns.toByteArray())
        .number(digest)
        .position(settled)
        .bytes();
  }

  public static Departure decode(byte[] stored) {
    BinaryCodec.In in = new BinaryCodec.In(stored);
    return new Departure(in.position(), BitSet.valueOf(in.bytes()), in.number(), in.position());
  }
}
