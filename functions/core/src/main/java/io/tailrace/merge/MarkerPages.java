package io.tailrace.merge;

import io.tailrace.storage.BinaryCodec;
import io.tailrace.storage.Locking;
import io.tailrace.storage.MarkerKind;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The markers of changes that were taken, stored many to a row, since a row for each would cost as
 * much as the change. It is for one use, by a writer that holds the table lock.
 *
 * <p>A page is one list of markers, or several lists one after another. So markers that are known
 * to be new can be appended without reading their page. An empty list says that the page is split.
 */
final class MarkerPages {
  /** A page is rewritten whole, so one that outgrows this is split into a row for each marker. */
  private static final int LARGEST_PAGE = 32 << 10;

  private static final byte[] SPLIT = {0};

  /** Format 1 knows neither lists after the first nor empty ones, and has no page named so. */
  private static final String APPENDABLE = "s";

  private static final byte[] SPLIT_IN_FORMAT_1 = {};

  /** A marker's name. Markers that are written at about the same time should share their page. */
  record Name(String page, long entry) {
    /** The only kind of name that may be used without reading it. */
    static Name appendable(String page, long entry) {
      return new Name(APPENDABLE + page, entry);
    }

    private String alone() {
      return page + "/" + Long.toHexString(entry);
    }
  }

  private final TableStore store;
  private final Map<String, Map<Long, byte[]>> pages = new HashMap<>();
  private final Set<String> known;
  private final Set<String> split = new HashSet<>();
  private final Set<String> changed = new HashSet<>();

  /** Reads what is stored under these names. Any other name that is used must be new. */
  MarkerPages(TableStore store, List<Name> names) {
    this.store = store;
    names.forEach(this::pageOf);
    known = Set.copyOf(pages.keySet());
    read(known).forEach(this::decode);
    List<Name> alone = names.stream().filter(name -> split.contains(name.page())).toList();
    Map<String, byte[]> found = read(alone.stream().map(Name::alone).toList());
    alone.forEach(name -> pageOf(name).computeIfAbsent(name.entry(), n -> found.get(name.alone())));
  }

  private Map<String, byte[]> read(Collection<String> names) {
    return store.readMarkers(MarkerKind.TAKEN, names, Locking.NONE);
  }

  private void decode(String page, byte[] stored) {
    BinaryCodec.In in = new BinaryCodec.In(stored.length == 0 ? SPLIT : stored);
    Map<Long, byte[]> entries = new HashMap<>();
    while (in.hasMore()) {
      int count = in.count();
      if (count == 0) {
        split.add(page);
      }
      for (int i = 0; i < count; i++) {
        entries.put(in.number(), in.bytes());
      }
    }
    pages.put(page, entries);
  }

  private Map<Long, byte[]> pageOf(Name name) {
    return pages.computeIfAbsent(name.page(), page -> new HashMap<>());
  }

  byte @Nullable [] get(Name name) {
    return pageOf(name).get(name.entry());
  }

  void put(Name name, byte[] data) {
    pageOf(name).put(name.entry(), data);
    changed.add(name.page());
  }

  /** Queues the changes. A split page is written again too, so that it is not pruned first. */
  void store() {
    Map<String, byte[]> rows = new HashMap<>();
    Map<String, byte[]> appended = new HashMap<>();
    for (String page : changed) {
      Map<Long, byte[]> entries = pages.getOrDefault(page, Map.of());
      BinaryCodec.Out out = new BinaryCodec.Out();
      byte[] whole =
          out.list(entries.entrySet(), e -> out.number(e.getKey()).bytes(e.getValue())).bytes();
      Map<String, byte[]> target = known.contains(page) ? rows : appended;
      if (split.contains(page) || whole.length > LARGEST_PAGE) {
        entries.forEach((entry, data) -> rows.put(new Name(page, entry).alone(), data));
        target.put(page, page.startsWith(APPENDABLE) ? SPLIT : SPLIT_IN_FORMAT_1);
      } else {
        target.put(page, whole);
      }
    }
    store.putMarkers(MarkerKind.TAKEN, rows);
    store.appendToMarkers(MarkerKind.TAKEN, appended);
  }
}
