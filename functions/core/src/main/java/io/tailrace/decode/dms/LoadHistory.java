package io.tailrace.decode.dms;

import io.tailrace.model.Change;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Json;
import io.tailrace.model.Origin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Tells a table's reloads from its first load and from repeats, by remembering in checkpoints which
 * contents each load file has had. Times are epoch milliseconds, and the first load's time is 0.
 */
final class LoadHistory {
  /** One content of a load file, and the time of the load to which it belongs. */
  record Edition(FileStamp file, long loaded) {}

  /**
   * The newest file of changes: the time in its name, and when it was stored.
   *
   * @param locations of the first and the newest such files in the table's folder
   */
  record LatestChanges(long written, long stored, List<String> locations) {}

  private static final long FIRST_LOAD = 0;
  private static final int MOST_EDITIONS = 8;
  private static final long UPLOAD_TIME = Duration.ofMinutes(10).toMillis();

  private final KnownTable table;
  private final DecodeContext sink;
  private final Function<String, Optional<FileStamp>> store;

  LoadHistory(KnownTable table, DecodeContext sink, Function<String, Optional<FileStamp>> store) {
    this.table = table;
    this.sink = sink;
    this.store = store;
  }

  void sawChanges(FileName name, FileStamp file, long written) {
    LatestChanges latest = latestChanges().orElse(new LatestChanges(0, 0, List.of()));
    if (latest.written() < written) {
      List<String> locations = new ArrayList<>(latest.locations().stream().limit(1).toList());
      if (name.kind() == FileName.Kind.CHANGES) {
        locations.add(file.location());
      }
      save(changesName(), new LatestChanges(written, file.modified(), locations));
    }
  }

  /**
   * Places a load file, and empties the table first when the file starts a reload.
   *
   * @param transferred the timestamp of its first row, or 0
   * @return nothing for an old version of a file that has since been replaced
   */
  Optional<FileOrder> place(FileName name, FileStamp file, long transferred, Origin origin) {
    List<Edition> editions = editions(name, name.number());
    Optional<Edition> same = sameAs(file, editions);
    if (same.isEmpty() && !editions.isEmpty() && file.wasReplacedBy(editions.get(0).file())) {
      return Optional.empty();
    }
    long loaded = name.number() == 1 ? FIRST_LOAD : timeOfFirstFile(name, file, transferred);
    if (same.isPresent()
        && (same.get().file().modified() == file.modified() || same.get().loaded() >= loaded)) {
      return Optional.of(FileOrder.ofLoad(name, file, same.get().loaded()));
    }
    if (!editions.isEmpty() && loaded <= editions.get(0).loaded()) {
      Edition previous = editions.get(0);
      loaded = timeOfReload(file, transferred, previous);
      if (name.number() == 1
          && name.part().isEmpty()
          && previous.file().location().equals(file.location())) {
        loaded = truncateIfFolderIsNew(name, new Edition(file, loaded), previous, origin);
      }
    }
    List<Edition> updated = new ArrayList<>(List.of(new Edition(file, loaded)));
    editions.stream().limit(MOST_EDITIONS - 1).forEach(updated::add);
    save(loadName(name, name.number()), updated);
    return Optional.of(FileOrder.ofLoad(name, file, loaded));
  }

  /** A later file may have a new name or old content, so the first one tells which load it is. */
  private long timeOfFirstFile(FileName name, FileStamp file, long transferred) {
    List<Edition> editions = editions(name, 1);
    if (editions.isEmpty()) {
      return FIRST_LOAD;
    }
    return store
        .apply(name.sibling(file.location(), 1))
        .filter(first -> first.modified() < file.modified() + UPLOAD_TIME)
        .map(
            first ->
                sameAs(first, editions)
                    .map(Edition::loaded)
                    .orElseGet(() -> timeOfReload(file, transferred, editions.get(0))))
        .orElse(FIRST_LOAD);
  }

  /**
   * The time at which a file was stored is the best witness, unless the files are copies, which
   * shows in change files being stored long after the times in their names. With no witness at all,
   * a reload follows the changes that have been applied.
   */
  private long timeOfReload(FileStamp file, long transferred, Edition previous) {
    Optional<LatestChanges> latest = latestChanges();
    long time;
    if (latest.filter(it -> Math.abs(it.stored() - it.written()) < UPLOAD_TIME).isPresent()) {
      time = file.modified();
    } else {
      time = transferred > 0 ? transferred : latest.map(it -> it.written() + 1).orElse(FIRST_LOAD);
    }
    return Math.max(time, previous.loaded() + 1);
  }

  /**
   * A reload has no way to say that a row is gone, so it replaces the table. That is safe only when
   * DMS emptied the folder: a file that was left may hold rows that will not come again.
   *
   * @return the time of the reload, no later than that of any of its files that came first
   */
  private long truncateIfFolderIsNew(
      FileName name, Edition first, Edition previous, Origin origin) {
    long loaded = first.loaded();
    if (holdsChangesFromBefore(first)) {
      return loaded;
    }
    for (long number = 2; ; number++) {
      FileStamp next = store.apply(name.sibling(first.file().location(), number)).orElse(null);
      if (next == null) {
        break;
      }
      long applied =
          sameAs(next, editions(name, number))
              .filter(edition -> edition.file().modified() == next.modified())
              .map(Edition::loaded)
              .orElse(loaded);
      if (next.modified() < first.file().modified() || applied <= previous.loaded()) {
        return first.loaded();
      }
      loaded = Math.min(loaded, applied);
    }
    sink.accept(
        new Change.Truncate(
            origin, table.name(), FileOrder.ofLoad(name, first.file(), loaded).startOfReload()));
    return loaded;
  }

  private boolean holdsChangesFromBefore(Edition load) {
    return latestChanges().stream()
        .flatMap(latest -> latest.locations().stream())
        .flatMap(location -> store.apply(location).stream())
        .anyMatch(changes -> changes.modified() <= load.file().modified());
  }

  /** Old content that is written over the latest is a new load, and no repeat. */
  private static Optional<Edition> sameAs(FileStamp file, List<Edition> editions) {
    boolean isNewest = !editions.isEmpty() && editions.get(0).file().wasReplacedBy(file);
    return editions.stream()
        .limit(isNewest ? 1 : editions.size())
        .filter(edition -> edition.file().hasContentOf(file))
        .findFirst();
  }

  /** The newest comes first. A table that was dropped starts again with a first load. */
  private List<Edition> editions(FileName name, long number) {
    if (table.stored() == null && table.rule().routes().size() == 1) {
      return List.of();
    }
    return read(loadName(name, number), Edition[].class).map(List::of).orElse(List.of());
  }

  private Optional<LatestChanges> latestChanges() {
    return read(changesName(), LatestChanges.class);
  }

  private String loadName(FileName name, long number) {
    return "dms-load %s %s/%d".formatted(table.name(), name.part(), number);
  }

  private String changesName() {
    return "dms-changes " + table.name();
  }

  private <T> Optional<T> read(String name, Class<T> type) {
    return sink.checkpoints().read(name).map(json -> Json.MAPPER.readValue(json, type));
  }

  private void save(String name, Object value) {
    sink.checkpoints().write(name, Json.MAPPER.writeValueAsString(value));
  }
}
