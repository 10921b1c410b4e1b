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
 * much as the change. It is for one use, by a writer that holds the table's gate.
 */
public final class MarkerPages {
  /** A page is rewritten whole, so one that outgrows this is split into a row for each marker. */
  private static final int LARGEST_PAGE = 32 << 10;

  private static final byte[] SPLIT = {};

  /** A marker's name. Markers that are written at about the same time should share their page. */
  public record Name(String page, long entry) {
    private String alone() {
      return page + "/" + Long.toHexString(entry);
    }
  }

  private final TableStore store;
  private final Map<String, Map<Long, byte[]>> pages = new HashMap<>();
  private final Set<String> split = new HashSet<>();
  private final Set<String> changed = new HashSet<>();

  /** Reads what is stored under these names, which are the only ones that can be used. */
  public MarkerPages(TableStore store, List<Name> names) {
    this.store = store;
    names.forEach(this::pageOf);
    read(pages.keySet()).forEach(this::decode);
    List<Name> alone = names.stream().filter(name -> split.contains(name.page())).toList();
    Map<String, byte[]> found = read(alone.stream().map(Name::alone).toList());
    alone.forEach(name -> pageOf(name).compute(name.entry(), (n, none) -> found.get(name.alone())));
  }

  private Map<String, byte[]> read(Collection<String> names) {
    return store.readMarkers(MarkerKind.TAKEN, names, Locking.NONE);
  }

  private void decode(String page, byte[] stored) {
    if (stored.length == 0) {
      split.add(page);
      return;
    }
    BinaryCodec.In in = new BinaryCodec.In(stored);
    Map<Long, byte[]> entries = new HashMap<>();
    for (int left = in.count(); left > 0; left--) {
      entries.put(in.number(), in.bytes());
    }
    pages.put(page, entries);
  }

  private Map<Long, byte[]> pageOf(Name name) {
    return pages.computeIfAbsent(name.page(), page -> new HashMap<>());
  }

  public byte @Nullable [] get(Name name) {
    return pageOf(name).get(name.entry());
  }

  public void put(Name name, byte[] data) {
    pageOf(name).put(name.entry(), data);
    changed.add(name.page());
  }

  /** Queues the changes. A split page is written again too, so that it is not pruned first. */
  public void store() {
    Map<String, byte[]> rows = new HashMap<>();
    for (String page : changed) {
      Map<Long, byte[]> entries = pages.getOrDefault(page, Map.of());
      BinaryCodec.Out out = new BinaryCodec.Out();
      byte[] whole =
          out.list(entries.entrySet(), e -> out.number(e.getKey()).bytes(e.getValue())).bytes();
      if (split.contains(page) || whole.length > LARGEST_PAGE) {
        entries.forEach((entry, data) -> rows.put(new Name(page, entry).alone(), data));
        rows.put(page, SPLIT);
      } else {
        rows.put(page, whole);
      }
    }
    store.putMarkers(MarkerKind.TAKEN, rows);
  }
}
