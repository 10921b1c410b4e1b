package io.tailrace.merge;

import io.tailrace.model.Position;
import io.tailrace.model.Precedence;
import io.tailrace.model.Row;
import io.tailrace.schema.Cells;
import io.tailrace.schema.Edit;
import io.tailrace.storage.ColumnVersion;
import io.tailrace.storage.Departure;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.RowVersion;
import io.tailrace.storage.Truncation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The versions of one key in a history table, in the source's order whatever that of arrival. It
 * may be a stretch of a long history. Its outermost versions then show whether a change stays
 * inside it.
 */
final class VersionHistory {
  /** One version. A delete is a version that lasts no time, which ends the one before it. */
  static final class Version {
    private final String identity;
    private final boolean delete;
    private final boolean stored;
    private RowImage image;
    private Instant from;
    private @Nullable Instant to;
    private boolean changed;

    /** A version that is in the table. */
    Version(String identity, boolean delete, RowImage image, Instant from, @Nullable Instant to) {
      this(identity, delete, image, from, true);
      this.to = to;
    }

    private Version(String identity, boolean delete, RowImage image, Instant from, boolean stored) {
      this.identity = identity;
      this.delete = delete;
      this.image = image;
      this.from = from;
      this.stored = stored;
      changed = !stored;
    }

    /**
     * The version that an edit makes, which takes over the image's cells. Its unsent values are
     * missing until they are carried in.
     */
    static Version of(String identity, Edit edit, RowImage image) {
      @Nullable Object[] cells = image.cells();
      Map<Integer, ColumnVersion> carried = new HashMap<>();
      for (int column = 0; column < cells.length; column++) {
        if (!Row.isSent(cells[column])) {
          cells[column] = null;
          carried.put(column, new ColumnVersion(edit.position(), edit.otherKey() != null, true));
        }
      }
      RowVersion version =
          new RowVersion(edit.source(), edit.position(), image.version().width(), carried);
      Instant time = Objects.requireNonNullElseGet(edit.position().moment(), VersionHistory::now);
      return new Version(identity, edit.after() == null, new RowImage(cells, version), time, false);
    }

    String identity() {
      return identity;
    }

    RowImage image() {
      return image;
    }

    Instant from() {
      return from;
    }

    @Nullable Instant to() {
      return to;
    }

    boolean isStored() {
      return stored;
    }

    boolean isChanged() {
      return changed;
    }

    private Position position() {
      return image.version().position();
    }

    private boolean precedes(Version other) {
      int order = Precedence.compare(position(), other.position());
      return order < 0 || (order == 0 && delete && !other.delete);
    }

    /** Whether some of its values come from another version. */
    boolean carriesValues() {
      return !image.version().older().isEmpty() || image.version().width() > 0;
    }

    /** Fills either the inherited columns or the other unsent ones from an earlier version. */
    private boolean carry(@Nullable Version earlier, boolean inherited) {
      boolean any = false;
      for (int column = 0; column < image.cells().length; column++) {
        ColumnVersion held = image.version().columnVersion(column);
        boolean unsent = image.version().older().containsKey(column) || held.missing();
        if (!unsent || held.inherited() != inherited || !Cells.isValue(image.cells()[column])) {
          continue;
        }
        boolean known =
            earlier != null
                && !earlier.delete
                && Cells.isValue(earlier.image.cells()[column])
                && !earlier.image.version().columnVersion(column).missing();
        Object value = earlier != null && known ? earlier.image.cells()[column] : null;
        if (known == held.missing() || !Objects.deepEquals(value, image.cells()[column])) {
          @Nullable Object[] cells = image.cells().clone();
          cells[column] = value;
          image =
              new RowImage(
                  cells,
                  image.version().with(column, new ColumnVersion(position(), inherited, !known)));
          any = true;
        }
      }
      changed |= any;
      return any;
    }
  }

  private final List<Version> versions = new ArrayList<>();
  private final Set<String> identities = new HashSet<>();

  /** The first version here, if the table may have earlier ones. */
  private @Nullable Version lowerEdge;

  /** The last version here, if the table may have later ones. */
  private @Nullable Version upperEdge;

  void followsEarlierVersions() {
    lowerEdge = versions.get(0);
  }

  void precedesLaterVersions() {
    upperEdge = last();
  }

  private Version last() {
    return versions.get(versions.size() - 1);
  }

  /** The key's last version, unless it has none or this stretch ends before it. */
  Optional<Version> latest() {
    return versions.isEmpty() || upperEdge != null ? Optional.empty() : Optional.of(last());
  }

  /** Whether every version at this position's moment lies within the edges. */
  boolean spans(Position position) {
    return (lowerEdge == null || isClearlyAfter(position, lowerEdge.position()))
        && (upperEdge == null || isClearlyAfter(upperEdge.position(), position));
  }

  private static boolean isClearlyAfter(Position one, Position other) {
    return Precedence.supersedes(one, other) && !Precedence.sameMoment(one, other);
  }

  /** Whether nothing that was done here reaches the versions that were not read. */
  boolean isSelfContained() {
    return (lowerEdge == null || lowerEdge.equals(versions.get(0)))
        && (upperEdge == null || (upperEdge.equals(last()) && !upperEdge.changed));
  }

  /** Whether the row that a key change took away is among these versions. */
  boolean leadsUpTo(Position keyChange) {
    return (upperEdge == null || !isClearlyAfter(keyChange, upperEdge.position()))
        && (lowerEdge == null || lastBefore(keyChange) != null);
  }

  List<Version> versions() {
    return versions;
  }

  /** Puts a version in its place, unless it is there already. */
  boolean add(Version version) {
    if (!identities.add(version.identity) && !version.stored) {
      return false;
    }
    int place = versions.size();
    while (place > 0 && version.precedes(versions.get(place - 1))) {
      place--;
    }
    versions.add(place, version);
    return true;
  }

  /** Adds the delete of a row that left its key, before any row that had taken the key by then. */
  boolean add(Version delete, Departure departure) {
    Version last = null;
    for (Version version : versions) {
      last = departure.follows(version.position()) ? version : last;
    }
    if (last != null && !last.delete && departure.spares(last.image)) {
      delete.image =
          new RowImage(
              delete.image.cells(),
              new RowVersion(delete.image.version().source(), last.position()));
    }
    return add(delete);
  }

  /** Hands each unsent value on from the version before. */
  void carryValues() {
    for (int i = lowerEdge == null ? 0 : 1; i < versions.size(); i++) {
      if (versions.get(i).carriesValues()) {
        versions.get(i).carry(i == 0 ? null : versions.get(i - 1), false);
      }
    }
  }

  /** Fills the version that a key change made here from the old key's, and says if it changed. */
  boolean inherit(Position keyChange, VersionHistory old) {
    Version last = old.lastBefore(keyChange);
    boolean any = false;
    for (Version version : versions) {
      any |= Precedence.sameMoment(keyChange, version.position()) && version.carry(last, true);
    }
    return any;
  }

  private @Nullable Version lastBefore(Position keyChange) {
    Version last = null;
    for (Version version : versions) {
      if (Precedence.supersedes(keyChange, version.position())
          && !Precedence.sameChange(keyChange, version.position())
          && !(version.delete && Precedence.sameMoment(keyChange, version.position()))) {
        last = version;
      }
    }
    return last;
  }

  /** Gives each version its span. Spans never overlap, even where the source's clock went back. */
  void link(List<Truncation> truncations) {
    Instant floor = lowerEdge == null ? Instant.MIN : lowerEdge.from;
    for (Version version : versions) {
      Instant from =
          later(floor, Objects.requireNonNullElse(version.position().moment(), version.from));
      version.changed |= !from.equals(version.from);
      version.from = from;
      floor = from;
    }
    for (int i = 0; i < versions.size() - (upperEdge == null ? 0 : 1); i++) {
      Version version = versions.get(i);
      Instant next =
          version.delete ? version.from : i + 1 < versions.size() ? versions.get(i + 1).from : null;
      Instant to = endedBy(truncations, version.image.version(), version.from, next);
      version.changed |= !Objects.equals(to, version.to);
      version.to = to;
    }
  }

  /** The end of a version's span, brought forward by any truncate that came in between. */
  static @Nullable Instant endedBy(
      List<Truncation> truncations, RowVersion version, Instant from, @Nullable Instant to) {
    Instant end = to;
    for (Truncation truncation : truncations) {
      if (truncation.covers(version.source(), version.position())) {
        Instant time =
            later(from, Objects.requireNonNullElse(truncation.position().moment(), from));
        end = end == null || time.isBefore(end) ? time : end;
      }
    }
    return end;
  }

  private static Instant later(Instant one, Instant other) {
    return one.isAfter(other) ? one : other;
  }

  private static Instant now() {
    return Instant.ofEpochMilli(System.currentTimeMillis());
  }
}
