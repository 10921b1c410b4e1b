package io.tailrace.merge;

import io.tailrace.merge.MarkerPages.Name;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.ChangeIdentity;
import io.tailrace.model.Digest;
import io.tailrace.model.Gap;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import io.tailrace.model.Position.Step;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Edit;
import io.tailrace.storage.EqualInserts;
import io.tailrace.storage.EqualInserts.Verdict;
import io.tailrace.storage.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Remembers each change that a table took, where its rows cannot show that. The names and pages are
 * part of the storage format.
 */
final class DedupLog {
  private static final byte[] TAKEN = {};

  // Each page spans a few hundred changes: 256 records, 128 KB of a log, or 8 ms of a snapshot.
  private static final int RECORD_BITS = 8;
  private static final int BYTE_BITS = 17;
  private static final int NANOSECOND_BITS = 23;

  /** Sightings take more room, so their pages span 16 KB of a log. */
  private static final int SIGHTED_BYTE_BITS = 14;

  private static final Gap UNCERTAIN =
      new Gap(
          Gap.Kind.UNCERTAIN_REPEAT,
          "",
          "Equal changes came from one place in the log, with no runId header or ts_ns to tell twins"
              + " from a repeat.");

  /** Where a change is remembered. Twins share that place, and are told apart by sightings. */
  private record Entry(Name name, Position position, long content, boolean sighted) {}

  private final TableStore store;
  private final TableState tableState;
  private final Function<Edit, ? extends @Nullable String> identities;
  private final MarkerPages taken;
  private final List<Verdict> verdicts = new ArrayList<>();

  /**
   * Finds out whether the table has taken each edit before.
   *
   * @param identities gives an edit's identity if the writer has that at hand, which saves
   *     digesting its row again
   */
  DedupLog(
      TableStore store,
      TableState tableState,
      List<Edit> edits,
      Function<Edit, ? extends @Nullable String> identities) {
    this.store = store;
    this.tableState = tableState;
    this.identities = identities;
    List<Entry> entries = new ArrayList<>(edits.size());
    List<@Nullable Entry> formerEntries = new ArrayList<>(edits.size());
    List<Name> names = new ArrayList<>(edits.size());
    for (Edit edit : edits) {
      Entry entry = entry(edit);
      Entry former = formerEntry(edit);
      entries.add(entry);
      formerEntries.add(former);
      if (edit.position().former() == null
          || !tableState.watermark().isBeforePlace(edit.position())) {
        names.add(entry.name());
      }
      if (former != null) {
        names.add(former.name());
      }
    }
    taken = new MarkerPages(store, names);
    judge(edits, entries, formerEntries);
  }

  /** A change log's entry holds its change's identity in its first column. */
  static String identityOfEntry(Edit edit) {
    return String.valueOf(((Change.Upsert) edit.routed().sent()).row().value(0));
  }

  /** In the order of the edits. */
  List<Verdict> verdicts() {
    return verdicts;
  }

  /**
   * Notes the edits as taken. It comes after the writer's reads, which would have to wait for it.
   */
  void store() {
    taken.store();
  }

  private void judge(List<Edit> edits, List<Entry> entries, List<@Nullable Entry> formerEntries) {
    Map<Name, EqualInserts> sightings = new HashMap<>();
    for (int i = 0; i < edits.size(); i++) {
      Entry entry = entries.get(i);
      Entry former = formerEntries.get(i);
      byte[] known = taken.get(entry.name());
      if (former != null && wasTaken(former, taken.get(former.name()))) {
        verdicts.add(Verdict.REPEAT);
      } else if (entry.sighted()) {
        EqualInserts seen =
            sightings.computeIfAbsent(
                entry.name(), name -> known == null ? new EqualInserts() : new EqualInserts(known));
        verdicts.add(sight(edits.get(i), entry.content(), seen));
      } else if (known == null) {
        taken.put(entry.name(), TAKEN);
        verdicts.add(Verdict.NEW);
      } else {
        verdicts.add(Verdict.REPEAT);
      }
    }
    sightings.forEach((name, seen) -> taken.put(name, seen.encode()));
  }

  private static boolean wasTaken(Entry former, byte @Nullable [] known) {
    return known != null
        && (!former.sighted()
            || new EqualInserts(known).add(former.position(), former.content()) != Verdict.NEW);
  }

  private Verdict sight(Edit edit, long content, EqualInserts seen) {
    Position position = edit.position();
    Position former = position.former();
    if (former == null) {
      return seen.add(position, content);
    } else if (Objects.requireNonNull(position.log()).grade() == Grade.UNIQUE) {
      return seen.addOnce(position, content);
    } else if (!seen.isUncertain(position, content)) {
      return seen.add(position, content);
    }
    tableState.health().open(UNCERTAIN);
    // Twins are rare where a place nearly always names one change, as in a binlog.
    Log log = former.log();
    return log == null || (store.table().isKeyless() && mayHaveTwins(edit, former))
        ? seen.add(position, content)
        : Verdict.REPEAT;
  }

  private static boolean mayHaveTwins(Edit edit, Position position) {
    Log log = position.log();
    return edit.operation() == Operation.INSERT && log != null && log.isShared();
  }

  /** The same whenever the change is delivered. */
  private Entry entry(Edit edit) {
    Position position = edit.position();
    if (position.former() == null) {
      return plainEntry(
          edit,
          position,
          ChangeIdentity.content(edit.routed().sent()),
          position.hasPreciseEmission());
    }
    Digest digest = content(edit);
    Log log = Objects.requireNonNull(position.log());
    Step step = Objects.requireNonNullElse(log.step(), new Step(0, 0, 0));
    digest.add((long) edit.source()).add(position.time()).add(log.minor()).add(log.row());
    digest.add(log.isShared() ? 0 : log.major()).add(step.high()).add(step.low());
    String page =
        position.time() / 1_000_000
            + "-"
            + (log.minor() >> SIGHTED_BYTE_BITS)
            + "-"
            + (log.row() >> RECORD_BITS)
            + "-"
            + (step.high() >> RECORD_BITS);
    return new Entry(Name.appendable(page, digest.add(step.serial()).number()), position, 0, true);
  }

  /** What tells apart the changes that share a place in the log. */
  private Digest content(Edit edit) {
    // Where format 1 had no log, even an identity's digest says when its change was sent.
    boolean stable = Objects.requireNonNull(edit.position().former()).log() != null;
    String identity = stable ? identities.apply(edit) : null;
    if (identity != null) {
      return new Digest().add(ChangeIdentity.digestIn(identity));
    }
    Change change = edit.routed().sent();
    return isChangeLog() && change instanceof Change.Upsert upsert
        ? ChangeIdentity.content(upsert.row(), null)
        : ChangeIdentity.content(change);
  }

  /** Where format 1 would have remembered the change, if that is elsewhere and worth a look. */
  private @Nullable Entry formerEntry(Edit edit) {
    Position position = edit.position();
    Position former = position.former();
    // Format 1 took a file's fine time for the connector's.
    boolean precise = position.sent() % 1_000_000 != 0;
    Change change = edit.routed().sent();
    if (former == null) {
      Log log = position.log();
      return log != null && log.isSnapshot() && precise != position.hasPreciseEmission()
          ? plainEntry(edit, position, ChangeIdentity.content(change), precise)
          : null;
    } else if (!store.table().isKeyless() || tableState.watermark().isBeforePlace(position)) {
      return null;
    }
    Digest content =
        isChangeLog() && change instanceof Change.Upsert upsert
            ? ChangeIdentity.content(
                upsert.row(), ChangeIdentity.former(identityOfEntry(edit), former))
            : ChangeIdentity.content(change);
    return plainEntry(edit, former, content, precise);
  }

  private boolean isChangeLog() {
    return store.table().mode() == Mode.CHANGE_LOG;
  }

  private static Entry plainEntry(Edit edit, Position position, Digest content, boolean precise) {
    return mayHaveTwins(edit, position)
        ? new Entry(name(edit, position, new Digest(), precise), position, content.number(), true)
        : new Entry(name(edit, position, content, precise), position, 0, false);
  }

  private static Name name(Edit edit, Position position, Digest digest, boolean precise) {
    Log log = position.log();
    digest.add((long) edit.source()).add(position.time());
    if (log == null) {
      digest.add(position.sent()).add(position.offset());
      return new Name(
          position.stream() + "-" + (position.offset() >> RECORD_BITS), digest.number());
    }
    digest.add(log.minor()).add(log.row());
    if (log.isSnapshot()) {
      // A snapshot's rows share one position, and a restart begins a new snapshot.
      digest.add(log.major()).add(position.sent());
      if (!precise) {
        digest.add((long) position.stream()).add(position.offset());
      }
      return new Name(String.valueOf(position.sent() >> NANOSECOND_BITS), digest.number());
    }
    // After a restart PostgreSQL's connector can repeat a change without its commit position.
    long major = log.isShared() ? 0 : log.major();
    long minor = log.minor() >> (log.grade() == Grade.ABSOLUTE ? RECORD_BITS : BYTE_BITS);
    return new Name(major + "-" + minor + "-" + (log.row() >> RECORD_BITS), digest.number());
  }
}
