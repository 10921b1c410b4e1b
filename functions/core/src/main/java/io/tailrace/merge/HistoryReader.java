package io.tailrace.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.merge.VersionHistory.Version;
import io.tailrace.merge.VersionIndex.Lookup;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Position;
import io.tailrace.schema.Key;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.Locking;
import io.tailrace.storage.MarkerKind;
import io.tailrace.storage.RowImage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads as much of each key's history as some changes need. Short histories are read whole. Of a
 * long one, new changes need only the last version, and late ones their neighbours.
 */
final class HistoryReader {
  private static final int SHORT = 32;
  private static final Instant END_OF_TIME = Instant.parse("9999-01-01T00:00:00Z");

  /** What the changes to one key need. */
  static final class Demand {
    private Instant earliest = Instant.MAX;
    private Instant latest = Instant.MIN;
    private @Nullable String identity;

    /** How many neighbours to read on each side, or 0 while the last version may be enough. */
    private int margin;

    /** Asks for the last version alone. */
    static Demand ofLast() {
      Demand demand = new Demand();
      demand.earliest = END_OF_TIME;
      demand.latest = END_OF_TIME;
      return demand;
    }

    void add(Position position) {
      Instant time = Objects.requireNonNullElseGet(position.moment(), Instant::now);
      earliest = time.isBefore(earliest) ? time : earliest;
      latest = time.isAfter(latest) ? time : latest;
    }

    /** Names a version that is about to be added, which its predecessor sorts just before. */
    void near(String arriving) {
      identity = identity == null ? arriving : identity;
    }

    void widen() {
      margin = Math.max(1, 8 * margin);
    }
  }

  private final TableStore store;
  private final TableLayout layout;
  private final int change;
  private final int operation;
  private final int validFrom;
  private final int validTo;
  private final int[] places;

  /** It reads the values at these places. */
  HistoryReader(TableStore store, int[] values) {
    this.store = store;
    layout = store.layout();
    change = layout.place(OwnColumn.CHANGE);
    operation = layout.place(OwnColumn.OPERATION);
    validFrom = layout.place(OwnColumn.VALID_FROM);
    validTo = layout.place(OwnColumn.VALID_TO);
    places = TableLayout.both(values, operation, validFrom, validTo);
  }

  Map<Key, VersionHistory> read(Map<Key, Demand> demands) {
    Optional<List<RowImage>> few =
        store.readIfFew(demands.keySet(), places, SHORT + 8 * demands.size());
    if (few.isPresent()) {
      return histories(few.get(), demands.keySet());
    }
    Map<Key, VersionHistory> histories = new HashMap<>();
    Map<Key, Demand> left = new LinkedHashMap<>(demands);
    Set<Key> appended = withoutMargin(left).keySet();
    Map<Key, String> highest = find(appended, key -> new Lookup(key, null, 0));
    appended.stream()
        .filter(key -> !highest.containsKey(key))
        .forEach(key -> histories.put(key, new VersionHistory()));
    histories.putAll(lastVersions(highest, version -> version.to() == null));
    left.keySet().removeAll(histories.keySet());

    Set<Key> longOnes = find(left.keySet(), key -> new Lookup(key, null, SHORT)).keySet();
    histories.putAll(whole(left.keySet().stream().filter(key -> !longOnes.contains(key)).toList()));
    left.keySet().retainAll(longOnes);
    histories.putAll(lastVersionsElsewhere(withoutMargin(left)));
    left.forEach(
        (key, demand) -> histories.computeIfAbsent(key, unread -> neighbours(key, demand)));
    return histories;
  }

  /** The demands for which the last version may be enough. */
  private static Map<Key, Demand> withoutMargin(Map<Key, Demand> demands) {
    Map<Key, Demand> chosen = new LinkedHashMap<>(demands);
    chosen.values().removeIf(demand -> demand.margin > 0);
    return chosen;
  }

  /** The last version may be a delete, or sort low because the source's log was reset. */
  private Map<Key, VersionHistory> lastVersionsElsewhere(Map<Key, Demand> demands) {
    Map<String, byte[]> markers =
        store.readMarkers(
            MarkerKind.LAST_VERSION,
            demands.keySet().stream().map(Key::text).toList(),
            Locking.NONE);
    Function<Key, String> marked =
        key -> new String(markers.getOrDefault(key.text(), new byte[0]), UTF_8);
    // A repair adds its version under the last identity and a suffix, and leaves the marker.
    Map<Key, String> last =
        find(demands.keySet(), key -> new Lookup(key, marked.apply(key) + "-s", 0));
    last.entrySet().removeIf(found -> !found.getValue().equals(marked.apply(found.getKey())));
    Map<Key, VersionHistory> histories =
        lastVersions(
            find(
                demands.keySet(),
                key -> new Lookup(key, Objects.requireNonNull(demands.get(key)).identity, 0)),
            version -> version.to() == null);
    lastVersions(last, version -> true).forEach(histories::putIfAbsent);
    return histories;
  }

  private Map<Key, String> find(Collection<Key> keys, Function<Key, Lookup> lookup) {
    List<Lookup> lookups = keys.stream().map(lookup).toList();
    List<@Nullable String> identities = store.versions().find(lookups);
    Map<Key, String> found = new HashMap<>();
    for (int i = 0; i < lookups.size(); i++) {
      String identity = identities.get(i);
      if (identity != null) {
        found.put(lookups.get(i).key(), identity);
      }
    }
    return found;
  }

  private Map<Key, VersionHistory> lastVersions(
      Map<Key, String> identities, Predicate<Version> isLast) {
    List<@Nullable Object[]> rowKeys = new ArrayList<>();
    identities.forEach((key, identity) -> rowKeys.add(rowKey(key, identity)));
    Map<Key, VersionHistory> histories =
        histories(store.readByRowKey(rowKeys, places), identities.keySet());
    histories.values().removeIf(history -> history.latest().filter(isLast).isEmpty());
    histories.values().forEach(VersionHistory::followsEarlierVersions);
    return histories;
  }

  /** Versions start in their order, so those of a span of time have no others between them. */
  private VersionHistory neighbours(Key key, Demand demand) {
    VersionIndex index = store.versions();
    Instant first =
        index
            .before(key, demand.earliest, demand.margin)
            .flatMap(id -> start(key, id))
            .orElse(null);
    Instant last =
        index.after(key, demand.latest, demand.margin).flatMap(id -> start(key, id)).orElse(null);
    VersionHistory history = read(key, index.between(key, first, last));
    if (first != null) {
      history.followsEarlierVersions();
    }
    if (last != null) {
      history.precedesLaterVersions();
    }
    return history;
  }

  private Optional<Instant> start(Key key, String identity) {
    return read(key, List.of(identity)).latest().map(Version::from);
  }

  private VersionHistory read(Key key, List<String> identities) {
    List<@Nullable Object[]> rowKeys = new ArrayList<>();
    identities.forEach(identity -> rowKeys.add(rowKey(key, identity)));
    return Objects.requireNonNull(
        histories(store.readByRowKey(rowKeys, places), List.of(key)).get(key));
  }

  static @Nullable Object[] rowKey(Key key, String identity) {
    @Nullable Object[] rowKey = Arrays.copyOf(key.values(), key.values().length + 1);
    rowKey[key.values().length] = identity;
    return rowKey;
  }

  private Map<Key, VersionHistory> whole(Collection<Key> keys) {
    return histories(store.read(keys, places, Locking.NONE), keys);
  }

  private Map<Key, VersionHistory> histories(List<RowImage> rows, Collection<Key> keys) {
    Map<Key, VersionHistory> histories = new HashMap<>();
    keys.forEach(key -> histories.put(key, new VersionHistory()));
    List<Version> versions = new ArrayList<>();
    for (RowImage row : rows) {
      @Nullable Object[] cells = row.cells();
      if (cells[change] instanceof String identity && cells[validFrom] instanceof Instant from) {
        boolean delete = Operation.DELETE.label().equals(cells[operation]);
        versions.add(new Version(identity, delete, row, from, (Instant) cells[validTo]));
      }
    }
    versions.sort(Comparator.comparing(Version::from).thenComparing(Version::identity));
    for (Version version : versions) {
      // A user's collation may also return rows whose keys differ in case or accent.
      VersionHistory history = histories.get(layout.keyOf(version.image().cells()));
      if (history != null) {
        history.add(version);
      }
    }
    return histories;
  }
}
