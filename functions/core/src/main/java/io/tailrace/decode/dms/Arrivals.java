package io.tailrace.decode.dms;

import io.tailrace.model.DecodeContext;
import io.tailrace.model.Gap;
import io.tailrace.model.Position;
import io.tailrace.model.SourceTable;
import java.util.Optional;

/**
 * Remembers when each plain file first came, so that it keeps that place when it comes again. A
 * file is the same if it has the same name and content, unless it was written over other content.
 */
final class Arrivals {
  /**
   * The first coming of one content.
   *
   * @param place orders it among the others
   * @param finished whether all its rows have been applied
   */
  record Arrival(long place, boolean finished) {}

  /**
   * The places that a table has given out since it was made.
   *
   * @param unordered whether it logs changes that it took before places were given out, and so
   *     would log them again under a place
   */
  record Places(long first, long last, boolean unordered) {}

  /** The last place held for any table's file, since a rule may yet give it another table. */
  private static final String LAST_HELD = "plain-held";

  private final FileStamp file;
  private final SourceTable table;
  private final DecodeContext sink;
  private final Notes notes;

  Arrivals(FileStamp file, SourceTable table, DecodeContext sink) {
    this.file = file;
    this.table = table;
    this.sink = sink;
    notes = new Notes(sink.checkpoints());
  }

  /** The time that the file had when it first came, in epoch milliseconds. */
  long firstModified(KnownTable known) {
    return known().orElseGet(() -> arriveUnordered(known)).place();
  }

  /** Without a key, the rows of a rewritten file cannot take the place of its old ones. */
  private Arrival arriveUnordered(KnownTable known) {
    if (notes
            .read(locationNote(), FileStamp.class)
            .filter(last -> !last.hasContentOf(file))
            .isPresent()
        && known.isKeyless()
        && sink.sourceSchemas().isCopied(table)) {
      sink.openGap(
          table,
          new Gap(
              Gap.Kind.NEW_SNAPSHOT,
              file.location(),
              file.location()
                  + " came with other content, and its old rows have no key to be found by"));
    }
    return remember(new Arrival(file.modified(), false));
  }

  /** Places a file of rows after those that came before it. */
  FileOrder order(KnownTable known) {
    if (known.isKeyless()) {
      firstModified(known);
      return FileOrder.ofUnordered(file);
    }
    Optional<Places> saved = notes.read(placesNote(), Places.class);
    long next = nextPlace(saved);
    boolean isCopied = sink.sourceSchemas().isCopied(table);
    // A table that was dropped starts again, with none of its files known.
    Places places =
        saved
            .map(it -> isCopied ? it : new Places(next, next, false))
            .orElse(new Places(0, next, isCopied && !known.keepsOnlyLastState()));
    if (places.unordered()) {
      return FileOrder.ofUnordered(file);
    }
    Arrival arrival = known().filter(it -> it.place() >= places.first()).orElse(null);
    if (arrival == null) {
      Optional<Long> held = notes.read(heldNote(), Long.class);
      arrival = remember(new Arrival(held.orElse(next), false));
      notes.write(placesNote(), new Places(Math.min(places.first(), arrival.place()), next, false));
      held.ifPresent(place -> sink.checkpoints().write(heldNote(), null));
    }
    // With the earliest of times, a repeat also loses to the changes of any log.
    boolean isRepeat = arrival.finished() && known.keepsOnlyLastState();
    return FileOrder.ofPlain(file, arrival.place(), isRepeat ? 1 : Position.UNKNOWN);
  }

  /** Holds the place of a file that is set aside, or its replay would overwrite later files. */
  void holdPlace() {
    if (notes.read(heldNote(), Long.class).isEmpty()) {
      long place = nextPlace(notes.read(placesNote(), Places.class));
      notes.write(heldNote(), place);
      notes.write(LAST_HELD, place);
    }
  }

  private long nextPlace(Optional<Places> saved) {
    long held = notes.read(LAST_HELD, Long.class).orElse(0L);
    return Math.max(file.modified(), Math.max(held, saved.map(Places::last).orElse(0L)) + 1);
  }

  void finish(FileOrder order) {
    notes.write(contentNote(), new Arrival(order.major(), true));
  }

  private Optional<Arrival> known() {
    Optional<Arrival> arrival = notes.read(contentNote(), Arrival.class);
    if (arrival.isEmpty()) {
      return arrival;
    }
    Optional<FileStamp> last = notes.read(locationNote(), FileStamp.class);
    if (last.isEmpty()) {
      notes.write(locationNote(), file);
    }
    return last.filter(it -> it.wasReplacedBy(file) && !it.hasContentOf(file)).isPresent()
        ? Optional.empty()
        : arrival;
  }

  private Arrival remember(Arrival arrival) {
    notes.write(contentNote(), arrival);
    notes.write(locationNote(), file);
    return arrival;
  }

  private String placesNote() {
    return "plain-files " + Notes.name(table);
  }

  private String heldNote() {
    return "%s %s %d %s".formatted(LAST_HELD, file.location(), file.modified(), file.sample());
  }

  private String contentNote() {
    return "plain-content %s %s".formatted(Notes.name(table), file.contentName());
  }

  private String locationNote() {
    return "plain-file " + file.location();
  }
}
