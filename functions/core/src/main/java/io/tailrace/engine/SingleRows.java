package io.tailrace.engine;

import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.RejectedKeys.Keyed;
import io.tailrace.merge.KeyColumns;
import io.tailrace.merge.KeyTrace;
import io.tailrace.model.Change;
import io.tailrace.model.Position;
import io.tailrace.rules.Router;
import io.tailrace.schema.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says what the destination holds of one row of a source, and erases it. */
public final class SingleRows {
  /**
   * What was found under a key.
   *
   * @param unread how many set-aside records cannot be read, and so may or may not be this row's
   * @param vaultCopies how many more copies an erasure found in the vault
   */
  public record Traces(
      List<KeyTrace> tables, List<RejectedRecord> rejected, long unread, long vaultCopies) {
    public boolean isEmpty() {
      return rejected.isEmpty()
          && vaultCopies == 0
          && tables.stream().allMatch(table -> table.changes().findAny().isEmpty());
    }
  }

  private record SetAside(List<Keyed> records, long unread) {
    List<RejectedRecord> listed() {
      return records.stream().map(record -> record.entry().record()).toList();
    }
  }

  private final Destination destination;
  private final Retrier retrier;
  private final Router router;
  private final RejectedKeys rejected;
  private final StoredTables stored;

  SingleRows(Destination destination, Retrier retrier, Router router, RejectedKeys rejected) {
    this.destination = destination;
    this.retrier = retrier;
    this.router = router;
    this.rejected = rejected;
    stored = new StoredTables(destination);
  }

  public Traces inspect(String table, Map<String, String> key) {
    RowAddress address = resolve(table, key);
    SetAside setAside = setAside(address);
    checkKnown(table, address, setAside);
    List<KeyTrace> traces = new ArrayList<>();
    address.keys().forEach(spelling -> traces.addAll(traces(address, spelling)));
    return checked(new Traces(informative(traces), setAside.listed(), setAside.unread(), 0));
  }

  /**
   * Removes a key's values everywhere, and returns what there was. If it fails part way, it can be
   * run again.
   */
  public Traces erase(String table, Map<String, String> key) {
    RowAddress address = resolve(table, key);
    SetAside setAside = setAside(address);
    checkKnown(table, address, setAside);
    retrier.run(Deadline.NONE, destination::install);
    List<KeyTrace> found = new ArrayList<>();
    for (Map<String, String> spelling : address.keys()) {
      List<KeyTrace> traces = traces(address, spelling);
      found.addAll(traces);
      Stream<Position> waiting =
          setAside.records().stream()
              .map(Keyed::change)
              .filter(Objects::nonNull)
              .filter(change -> rejected.isStoredAs(change, spelling))
              .map(Change::position);
      Position newest =
          KeyTrace.newest(Stream.concat(traces.stream().flatMap(KeyTrace::changes), waiting));
      if (newest != null) {
        address.tables().forEach(each -> erase(each.name(), spelling, newest));
      }
    }
    rejected.remove(setAside.records());
    long copies = rejected.removeFromVault(change -> isOf(address, change));
    return checked(new Traces(informative(found), setAside.listed(), setAside.unread(), copies));
  }

  /** Finding nothing proves nothing if the key may be stored as a hash that we did not take. */
  private Traces checked(Traces traces) {
    if (traces.isEmpty()
        && !rejected.hashesValues()
        && retrier
            .call(Deadline.NONE, () -> destination.catalog().checkpoint(MaskKeyCheck.CHECKPOINT))
            .isPresent()) {
      throw new InvalidSetting(
          "Nothing is stored under this key, but the destination has hashed columns. Give the function's --rules and its mask key.");
    }
    return traces;
  }

  private void erase(String name, Map<String, String> key, Position newest) {
    retrier.run(
        Deadline.NONE,
        () -> {
          try {
            stored.open(name).ifPresent(table -> erase(table, key, newest));
          } catch (DestinationException e) {
            throw e.fault().isRefusal()
                ? new DeliveryFailed(
                    "Cannot erase the row from %s: %s. Erase the rows that refer to it first, then run this again."
                        .formatted(name, e.getMessage()))
                : e;
          }
        });
  }

  private void erase(CachedTable table, Map<String, String> key, Position newest) {
    KeyColumns columns = RowAddress.columns(table, key);
    stored.change(
        table,
        merger -> {
          // A change may have come since the tables were first read.
          Stream<Position> known =
              Stream.concat(KeyTrace.read(merger, columns, key).changes(), Stream.of(newest));
          merger.erasures().erase(columns, key, Objects.requireNonNull(KeyTrace.newest(known)));
        });
  }

  private RowAddress resolve(String table, Map<String, String> key) {
    return retrier.call(
        Deadline.NONE,
        () -> RowAddress.resolve(table, key, destination.catalog(), router, rejected));
  }

  private static void checkKnown(String table, RowAddress address, SetAside setAside) {
    if (address.tables().isEmpty() && setAside.records().isEmpty()) {
      throw new InvalidSetting(
          "Tailrace writes no table named %s. `tailrace status` lists them.".formatted(table));
    }
  }

  private List<KeyTrace> traces(RowAddress address, Map<String, String> key) {
    return retrier.call(
        Deadline.NONE,
        () -> {
          List<KeyTrace> traces = new ArrayList<>();
          Transaction reading = destination.transaction();
          for (Table each : address.tables()) {
            stored
                .open(each.name())
                .ifPresent(
                    table ->
                        reading.withTable(
                            table,
                            merger ->
                                traces.add(
                                    KeyTrace.read(merger, RowAddress.columns(table, key), key))));
          }
          return traces;
        });
  }

  /** Of each table, the traces that found something, or else one that says so. */
  private static List<KeyTrace> informative(List<KeyTrace> traces) {
    List<KeyTrace> kept = new ArrayList<>();
    for (List<KeyTrace> own :
        traces.stream()
            .collect(Collectors.groupingBy(KeyTrace::table, TreeMap::new, Collectors.toList()))
            .values()) {
      List<KeyTrace> found =
          own.stream().filter(trace -> trace.changes().findAny().isPresent()).distinct().toList();
      kept.addAll(found.isEmpty() ? own.subList(0, 1) : found);
    }
    return kept;
  }

  private SetAside setAside(RowAddress address) {
    List<Keyed> records = new ArrayList<>();
    AtomicLong unread = new AtomicLong();
    for (String source :
        Stream.concat(address.recordedNames(), Stream.of(Report.NO_TABLE)).toList()) {
      rejected.forEach(
          new RejectedFilter(source, null, null),
          record -> {
            Change change = record.change();
            if (change == null) {
              unread.incrementAndGet();
            } else if (isOf(address, change)) {
              records.add(record);
            }
          });
    }
    return new SetAside(records, unread.get());
  }

  private boolean isOf(RowAddress address, Change change) {
    return address.hasSourceOf(change)
        && address.keys().stream().anyMatch(key -> rejected.hasKey(change, key));
  }
}
