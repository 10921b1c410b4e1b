package io.tailrace.apply;

import io.tailrace.catalog.MarkerPages;
import io.tailrace.catalog.MarkerPages.Name;
import io.tailrace.fold.Edit;
import io.tailrace.fold.Sightings;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Digest;
import io.tailrace.model.Identity;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Remembers each change that a keyless table took, since its rows cannot show that. The names and
 * pages are part of the storage format.
 */
record Ledger(TableWork work) {
  private static final byte[] TAKEN = {};

  // Each page spans a few hundred changes: 256 records, 128 KB of a log, or 8 ms of a snapshot.
  private static final int RECORD_BITS = 8;
  private static final int BYTE_BITS = 17;
  private static final int NANOSECOND_BITS = 23;

  /** Returns the edits that the table has not taken before, and notes them as taken. */
  <T> List<T> takeNew(List<T> items, Function<T, Edit> editOf) throws SQLException {
    List<Name> names = items.stream().map(editOf).map(Ledger::name).toList();
    MarkerPages taken = new MarkerPages(work.markers(), work.table().id(), names);
    Map<Name, Sightings> sightings = new HashMap<>();
    List<T> fresh = new ArrayList<>();
    for (int i = 0; i < items.size(); i++) {
      Edit edit = editOf.apply(items.get(i));
      byte[] known = taken.get(names.get(i));
      if (mayHaveTwins(edit)) {
        Sightings seen =
            sightings.computeIfAbsent(
                names.get(i), name -> known == null ? new Sightings() : new Sightings(known));
        if (seen.add(edit.position(), Identity.content(edit.routed().change()).number())) {
          fresh.add(items.get(i));
        }
      } else if (known == null) {
        taken.put(names.get(i), TAKEN);
        fresh.add(items.get(i));
      }
    }
    sightings.forEach((name, seen) -> taken.put(name, seen.encode()));
    taken.store();
    return fresh;
  }

  private static boolean mayHaveTwins(Edit edit) {
    Log log = edit.position().log();
    return edit.operation() == Operation.INSERT && log != null && log.isShared();
  }

  /** The same whenever the change is delivered. */
  private static Name name(Edit edit) {
    Position position = edit.position();
    Log log = position.log();
    Digest digest = mayHaveTwins(edit) ? new Digest() : Identity.content(edit.routed().change());
    digest.add((long) edit.source()).add(position.time());
    if (log == null) {
      digest.add(position.emitted()).add(position.offset());
      return new Name(
          position.stream() + "-" + (position.offset() >> RECORD_BITS), digest.number());
    }
    digest.add(log.minor()).add(log.row());
    if (log.isSnapshot()) {
      // A snapshot's rows share one position, and a restart begins a new snapshot.
      digest.add(log.major()).add(position.emitted());
      if (!position.hasPreciseEmission()) {
        digest.add((long) position.stream()).add(position.offset());
      }
      return new Name(String.valueOf(position.emitted() >> NANOSECOND_BITS), digest.number());
    }
    // After a restart PostgreSQL's connector can repeat a change without its commit position.
    long major = log.isShared() ? 0 : log.major();
    long minor = log.minor() >> (log.grade() == Grade.ABSOLUTE ? RECORD_BITS : BYTE_BITS);
    return new Name(major + "-" + minor + "-" + (log.row() >> RECORD_BITS), digest.number());
  }
}
