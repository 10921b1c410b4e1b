package io.tailrace.merge;

import io.tailrace.model.Position;
import io.tailrace.schema.Key;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableLayout;
import io.tailrace.storage.BinaryCodec;
import io.tailrace.storage.Locking;
import io.tailrace.storage.MarkerKind;
import io.tailrace.storage.RowImage;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One table's rows and markers, inside a transaction. Writes may be queued, so their errors can
 * surface at a later call. Rows come with their key and version, and with the columns at the places
 * that are asked for.
 */
public interface TableStore {
  TableLayout layout();

  default Table table() {
    return layout().table();
  }

  /** Reads the rows under these keys of the source. */
  List<RowImage> read(Collection<Key> keys, int[] places, Locking locking);

  /** Reads the same without a lock, or gives up as soon as there are more than so many rows. */
  Optional<List<RowImage>> readIfFew(Collection<Key> keys, int[] places, int most);

  /** Reads rows by the values of their {@link TableLayout#rowKey}. */
  List<RowImage> readByRowKey(List<@Nullable Object[]> rowKeys, int... places);

  /** Reads the rows of a keyless table that have these hashes, each in an array of its own. */
  List<RowImage> readByHash(List<@Nullable Object[]> hashes, int[] places);

  /** Reads the whole table, a page at a time. The reader may change or delete what it is given. */
  void scan(int[] places, Consumer<List<RowImage>> reader);

  /** Reads up to so many rows, in the order of their row keys, after one or from the start. */
  List<RowImage> page(int[] places, @Nullable Object @Nullable [] after, int most);

  boolean isEmpty();

  RowSearch search();

  /** Only for a history table. */
  VersionIndex versions();

  /** Whether other tables have a foreign key to this one with ON UPDATE CASCADE. */
  boolean cascadesKeyChanges();

  /** Whether its rows refer to each other, so that some can be deleted only with the rest. */
  boolean refersToItself();

  /** Gives a stored row another key, which no row has. */
  void changeKey(Key from, Key to);

  /** Fails if a key exists. */
  void insert(List<RowImage> rows);

  void upsert(List<RowImage> rows);

  /** Like {@link #upsert}, and tells after the flush how many of the keys had a row. */
  IntSupplier upsertCounting(List<RowImage> rows);

  /** Like every delete here, it is refused if a foreign key would pass it on to other rows. */
  void delete(List<RowImage> rows);

  /**
   * Deletes rows by the values of their {@link TableLayout#rowKey}, and tells after the flush how
   * many.
   */
  IntSupplier deleteKeys(List<@Nullable Object[]> rowKeys);

  void deleteAll();

  /** Deletes the rows that someone else wrote, which may have no key to find them by. */
  void deleteForeign();

  /** Reads the markers that exist under these names. */
  Map<String, byte[]> readMarkers(MarkerKind kind, Collection<String> names, Locking locking);

  /** Where each of these keys that has a delete marker was deleted. */
  default Map<Key, Position> readDeletes(Collection<Key> keys, Locking locking) {
    Map<String, Key> named = new LinkedHashMap<>();
    keys.forEach(key -> named.put(key.text(), key));
    Map<Key, Position> deletes = new HashMap<>();
    readMarkers(MarkerKind.DELETE, named.keySet(), locking)
        .forEach(
            (name, marker) -> deletes.put(named.get(name), new BinaryCodec.In(marker).position()));
    return deletes;
  }

  /** Fails if another writer has added one of them, which is how that race comes to light. */
  void addMarkers(MarkerKind kind, Map<String, byte[]> markers);

  void putMarkers(MarkerKind kind, Map<String, byte[]> markers);

  /** Adds data to the end of each marker's, and makes the markers that are not there. */
  void appendToMarkers(MarkerKind kind, Map<String, byte[]> markers);

  /** Removes all markers but those of erasures. */
  void removeMarkers();

  void removeMarkers(MarkerKind kind, Collection<String> names);

  /** Goes through all markers of a kind, and removes those whose data is chosen. */
  void removeMarkersIf(MarkerKind kind, Predicate<byte[]> chosen);
}
