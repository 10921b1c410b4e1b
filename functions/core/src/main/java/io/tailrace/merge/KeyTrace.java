package io.tailrace.merge;

import io.tailrace.model.OwnColumn;
import io.tailrace.model.Position;
import io.tailrace.model.Precedence;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Key;
import io.tailrace.schema.Table;
import io.tailrace.storage.KeyChange;
import io.tailrace.storage.Locking;
import io.tailrace.storage.MarkerKind;
import io.tailrace.storage.RowVersion;
import io.tailrace.storage.Truncation;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one table holds under a key of its source. Each position is null if there is no such thing.
 *
 * @param rows more than one in a history table or change log
 * @param written the newest change that a row holds
 * @param missing the columns that stand as NULL because the source has not sent them
 * @param moved the last change that took the row to another key
 * @param truncated the table's last truncate
 */
public record KeyTrace(
    String table,
    Mode mode,
    long rows,
    @Nullable Position written,
    List<String> missing,
    @Nullable Position deleted,
    @Nullable Position moved,
    @Nullable Position erased,
    @Nullable Position truncated) {

  public static KeyTrace read(Merger merger, KeyColumns columns, Map<String, String> key) {
    TableStore store = merger.store();
    Table table = store.table();
    List<KeyColumns.Match> matches = columns.find(key);
    List<Key> keys = matches.stream().map(KeyColumns.Match::key).distinct().toList();
    Optional<RowVersion> version =
        matches.stream()
            .flatMap(match -> store.search().latest(match.places(), match.key()).stream())
            .reduce((a, b) -> isNewer(b.position(), a.position()) ? b : a);
    List<String> markers =
        table.mode() == Mode.CHANGE_LOG ? List.of() : keys.stream().map(Key::text).toList();
    return new KeyTrace(
        table.name(),
        table.mode(),
        store.search().count(matches),
        version.map(RowVersion::position).orElse(null),
        version.map(found -> missing(table, found)).orElse(List.of()),
        newest(
            Stream.concat(
                softDeletes(store, keys), store.readDeletes(keys, Locking.NONE).values().stream())),
        newest(
            store.readMarkers(MarkerKind.KEY_CHANGE, markers, Locking.NONE).values().stream()
                .flatMap(
                    stored ->
                        KeyChange.decode(stored, store.layout().types(), store.layout().keyTypes())
                            .stream())
                .map(KeyChange::position)),
        newest(merger.erasures().erasedUpTo(keys).values().stream()),
        newest(merger.tableState().truncations().stream().map(Truncation::position)));
  }

  private static Stream<Position> softDeletes(TableStore store, List<Key> keys) {
    int flag = store.layout().place(OwnColumn.DELETED);
    return flag < 0
        ? Stream.empty()
        : store.read(keys, new int[] {flag}, Locking.NONE).stream()
            .filter(row -> Objects.equals(row.cells()[flag], true))
            .map(row -> row.version().position());
  }

  private static List<String> missing(Table table, RowVersion version) {
    return version.older().keySet().stream()
        .sorted()
        .filter(place -> version.columnVersion(place).missing())
        .map(place -> table.columns().get(place).name())
        .toList();
  }

  /** The positions of the changes to this key that the table knows of. */
  public Stream<Position> changes() {
    return Stream.of(written, deleted, moved, erased).filter(Objects::nonNull);
  }

  public static @Nullable Position newest(Stream<Position> positions) {
    return positions.reduce((a, b) -> isNewer(b, a) ? b : a).orElse(null);
  }

  private static boolean isNewer(Position one, Position other) {
    return other.equals(Position.NONE)
        || (!one.equals(Position.NONE) && Precedence.supersedes(one, other));
  }
}
