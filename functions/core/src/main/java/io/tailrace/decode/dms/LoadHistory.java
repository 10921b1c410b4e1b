package io.tailrace.decode.dms;

import io.tailrace.model.Change;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Gap;
import io.tailrace.model.Origin;
import io.tailrace.model.SourceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Tells a table's reloads from its first load, from corrections and from repeats, by remembering in
 * checkpoints which contents each load file has had. Times are epoch milliseconds, and the first
 * load's time is 0.
 */
final class LoadHistory {
  /** One content of a load file, and the time of the load to which it belongs. */
  record Edition(FileStamp file, long loaded) {}

  /**
   * The newest file of changes: the time in its name, and when it was stored.
   *
   * @param locations of the first and the newest such files in the table's folder
   */
  record LatestChanges(long written, long stored, List<String> locations) {
    /** Copies are stored long after the times in their names. */
    boolean areOriginals() {
      return Math.abs(stored - written) < UPLOAD_TIME;
    }
  }

  /** What a load file does to its table. */
  private enum Effect {
    /** It belongs to a load that is known, or to the first. */
    JOINS(false, false),
    /** DMS emptied the folder and loaded the table anew. */
    REPLACES(true, false),
    /** It looks so, but the file may only have been stored again. */
    MAY_REPLACE(true, true),
    /** It brings new values, and cannot say which rows are gone. */
    OVERLAYS(false, true);

    private final boolean emptiesTable;
    private final boolean marksTable;

    Effect(boolean emptiesTable, boolean marksTable) {
      this.emptiesTable = emptiesTable;
      this.marksTable = marksTable;
    }
  }

  private record Load(long time, Effect effect) {}

  /**
   * The other files of a folder that holds nothing from an earlier load.
   *
   * @param loaded the time of the reload, no later than that of any of its files that came first
   */
  private record Siblings(long loaded, boolean differ) {}

  private static final long FIRST_LOAD = 0;
  private static final int MOST_EDITIONS = 8;
  private static final int MOST_RECENT_CHANGES = 100;
  private static final long UPLOAD_TIME = Duration.ofMinutes(10).toMillis();

  private final KnownTable table;
  private final FileName name;
  private final DecodeContext sink;
  private final Notes notes;
  private final Function<String, Optional<FileStamp>> store;
  private final Function<String, FileName> names;

  LoadHistory(
      KnownTable table,
      FileName name,
      DecodeContext sink,
      Function<String, Optional<FileStamp>> store,
      Function<String, FileName> names) {
    this.table = table;
    this.name = name;
    this.sink = sink;
    this.store = store;
    this.names = names;
    notes = new Notes(sink.checkpoints());
  }

  static Optional<FileStamp> newestFirstFile(Notes notes, SourceTable table) {
    return notes.read(loadName(table, "", 1), Edition[].class).map(editions -> editions[0].file());
  }

  static Optional<String> newestChangesLocation(Notes notes, SourceTable table) {
    return notes.read(changesName(table), LatestChanges.class).stream()
        .flatMap(latest -> latest.locations().stream())
        .reduce((older, newer) -> newer);
  }

  void sawChanges(FileStamp file, long written) {
    LatestChanges latest = latestChanges().orElse(new LatestChanges(0, 0, List.of()));
    if (latest.written() < written) {
      List<String> locations = new ArrayList<>(latest.locations().stream().limit(1).toList());
      if (name.kind() == FileName.Kind.CHANGES) {
        locations.add(file.location());
      }
      notes.write(
          changesName(table.name()), new LatestChanges(written, file.modified(), locations));
    }
  }

  /** For a table that cannot take back what a file of changes said before. */
  void markIfCorrected(FileStamp file) {
    String note = "dms-recent-changes " + Notes.name(table.name());
    List<String> recent = notes.readList(note, String[].class);
    String entry = name.counter() + " " + file.sample();
    if (recent.contains(entry)) {
      return;
    } else if (recent.stream().anyMatch(other -> other.startsWith(name.counter() + " "))) {
      sink.openGap(
          table.name(),
          new Gap(
              Gap.Kind.NEW_SNAPSHOT,
              file.location(),
              file.location()
                  + " came with other content, and what it said before cannot be taken back"));
    }
    notes.write(
        note, Stream.concat(Stream.of(entry), recent.stream()).limit(MOST_RECENT_CHANGES).toList());
  }

  /** While a table's files are all set aside, a reload passes for its first load. */
  void markIfOlderThanLoad(FileStamp file) {
    boolean loadedLater =
        editions(1).stream()
            .limit(1)
            .anyMatch(it -> it.loaded() == FIRST_LOAD && it.file().modified() > file.modified());
    if (loadedLater && store.apply(file.location()).isEmpty()) {
      sink.openGap(
          table.name(),
          new Gap(
              Gap.Kind.NEW_SNAPSHOT,
              name.folder(),
              file.location() + " was replayed, and may be from before a reload that removed it"));
    }
  }

  /**
   * Places a load file. When it starts a reload, the table is first emptied or marked.
   *
   * @param transferred the timestamp of its first row, or 0
   * @return nothing for an old version of a file that has since been replaced
   */
  Optional<FileOrder> place(FileStamp file, long transferred, Origin origin) {
    List<Edition> editions = editions(name.number());
    Optional<Edition> same = sameAs(file, editions);
    if (same.isEmpty() && !editions.isEmpty() && file.wasReplacedBy(editions.get(0).file())) {
      return Optional.empty();
    }
    Load load =
        name.number() == 1
            ? loadOfFirstFile(file, transferred, editions)
            : loadOfLaterFile(file, transferred, editions);
    FileOrder order = FileOrder.ofLoad(name, file, load.time());
    if (load.effect().emptiesTable) {
      sink.accept(new Change.Truncate(origin, table.name(), order.startOfReload()));
    }
    if (load.effect().marksTable) {
      sink.openGap(
          table.name(),
          new Gap(
              Gap.Kind.NEW_SNAPSHOT,
              name.folder(),
              file.location()
                  + " was written again, and its folder does not show whether that is a whole new load"));
    }
    remember(new Edition(file, load.time()), same, editions);
    return Optional.of(order);
  }

  private void remember(Edition edition, Optional<Edition> same, List<Edition> editions) {
    List<Edition> updated = new ArrayList<>(editions);
    if (same.filter(known -> known.loaded() == edition.loaded()).isEmpty()) {
      updated.add(0, edition);
    } else if (same.get().equals(editions.get(0))
        && !edition.file().wasReplacedBy(same.get().file())) {
      // It was moved or stored again, which must not look new the next time.
      updated.set(0, edition);
    }
    if (!updated.equals(editions)) {
      notes.write(
          loadName(table.name(), name.part(), name.number()),
          updated.stream().limit(MOST_EDITIONS).toList());
    }
  }

  /** Changes nothing, as the later files of a load ask this too. */
  private Load loadOfFirstFile(FileStamp file, long transferred, List<Edition> editions) {
    Optional<Edition> same = sameAs(file, editions);
    if (same.isPresent() && !same.get().file().wasReplacedBy(file)) {
      return new Load(same.get().loaded(), Effect.JOINS);
    }
    Optional<LatestChanges> changes = latestChanges();
    if (editions.isEmpty() && !followsAnEmptyLoad(file, changes)) {
      return new Load(FIRST_LOAD, Effect.JOINS);
    }
    Edition previous = editions.isEmpty() ? new Edition(file, FIRST_LOAD) : editions.get(0);
    long time = timeOfReload(file, transferred, previous, changes);
    Optional<Siblings> siblings =
        holdsOlderChanges(file, time, changes)
            ? Optional.empty()
            : newSiblings(file, time, previous);
    boolean changesWereRemoved = changes.filter(it -> !it.locations().isEmpty()).isPresent();
    boolean differs = same.isEmpty() || siblings.filter(Siblings::differ).isPresent();
    if (same.isPresent() && (siblings.isEmpty() || !(differs || changesWereRemoved))) {
      return new Load(previous.loaded(), Effect.JOINS);
    } else if (siblings.isEmpty()) {
      return correction(transferred, previous);
    } else if (!name.part().isEmpty() || !previous.file().location().equals(file.location())) {
      return new Load(time, Effect.OVERLAYS);
    }
    // Files of transactions lie elsewhere, so a reload leaves them as a correction does.
    boolean certain = differs && (changes.isEmpty() || changesWereRemoved);
    return new Load(siblings.get().loaded(), certain ? Effect.REPLACES : Effect.MAY_REPLACE);
  }

  /** A later file may have a new name or old content, so the first one tells which load it is. */
  private Load loadOfLaterFile(FileStamp file, long transferred, List<Edition> editions) {
    Optional<Edition> same = sameAs(file, editions);
    if (same.filter(known -> known.file().modified() == file.modified()).isPresent()) {
      return new Load(same.get().loaded(), Effect.JOINS);
    }
    List<Edition> ofFirst = editions(1);
    long loaded =
        store
            .apply(FileName.sibling(file.location(), 1))
            .filter(first -> first.modified() < file.modified() + UPLOAD_TIME)
            .map(first -> loadOfFirstFile(first, transferred, ofFirst).time())
            .orElse(FIRST_LOAD);
    if (same.isPresent()) {
      return new Load(Math.max(loaded, same.get().loaded()), Effect.JOINS);
    }
    return editions.isEmpty() || loaded > editions.get(0).loaded()
        ? new Load(loaded, Effect.JOINS)
        : correction(transferred, editions.get(0));
  }

  /** It wins over its old self, and over no change that its own timestamp does not follow. */
  private static Load correction(long transferred, Edition previous) {
    return new Load(Math.max(transferred, previous.loaded() + 1), Effect.OVERLAYS);
  }

  /** DMS writes no file for an empty table, and a first load never comes after its changes. */
  private boolean followsAnEmptyLoad(FileStamp file, Optional<LatestChanges> changes) {
    return changes
            .filter(
                it ->
                    it.areOriginals() && !it.locations().isEmpty() && it.stored() < file.modified())
            .isPresent()
        && !holdsOlderChanges(file, file.modified(), changes)
        && sink.sourceSchemas().isCopied(table.name());
  }

  /**
   * The time at which a file was stored is the best witness, unless the files are copies. With no
   * witness at all, a reload follows the changes that have been applied.
   */
  private static long timeOfReload(
      FileStamp file, long transferred, Edition previous, Optional<LatestChanges> latest) {
    long time;
    if (latest.filter(LatestChanges::areOriginals).isPresent()) {
      time = file.modified();
    } else {
      time = transferred > 0 ? transferred : latest.map(it -> it.written() + 1).orElse(FIRST_LOAD);
    }
    return Math.max(time, previous.loaded() + 1);
  }

  /** Nothing if a file was left from an earlier load, as its rows will not come again. */
  private Optional<Siblings> newSiblings(FileStamp first, long time, Edition previous) {
    long loaded = time;
    boolean differ = false;
    for (long number = 2; ; number++) {
      List<Edition> editions = editions(number);
      FileStamp next = store.apply(FileName.sibling(first.location(), number)).orElse(null);
      if (next == null) {
        boolean isGone = !editions.isEmpty() && editions.get(0).loaded() >= previous.loaded();
        return Optional.of(new Siblings(loaded, differ || isGone));
      }
      Optional<Edition> same = sameAs(next, editions);
      long applied =
          same.filter(edition -> edition.file().modified() == next.modified())
              .map(Edition::loaded)
              .orElse(time);
      if (next.modified() < first.modified() || applied <= previous.loaded()) {
        return Optional.empty();
      }
      differ |= same.filter(edition -> edition.loaded() <= previous.loaded()).isEmpty();
      loaded = Math.min(loaded, applied);
    }
  }

  /** Looks in this load's own folder, to which the files may have been moved. */
  private boolean holdsOlderChanges(FileStamp load, long time, Optional<LatestChanges> changes) {
    for (String location : changes.map(LatestChanges::locations).orElse(List.of())) {
      FileName known = names.apply(location);
      boolean writtenEarlier =
          known.time(table.options().timeZone()).map(Instant::toEpochMilli).orElse(0L) < time;
      Optional<FileStamp> file =
          store.apply(name.folder() + location.substring(known.folder().length()));
      if (file.filter(it -> writtenEarlier || it.modified() <= load.modified()).isPresent()) {
        return true;
      }
    }
    return false;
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
  private List<Edition> editions(long number) {
    List<Edition> known =
        notes.readList(loadName(table.name(), name.part(), number), Edition[].class);
    return known.isEmpty() || sink.sourceSchemas().isCopied(table.name()) ? known : List.of();
  }

  private Optional<LatestChanges> latestChanges() {
    return notes.read(changesName(table.name()), LatestChanges.class);
  }

  private static String loadName(SourceTable table, String part, long number) {
    return "dms-load %s %s/%d".formatted(Notes.name(table), part, number);
  }

  private static String changesName(SourceTable table) {
    return "dms-changes " + Notes.name(table);
  }
}
