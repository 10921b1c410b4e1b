package io.tailrace.decode.wal2json;

import io.tailrace.decode.read.Place;
import io.tailrace.decode.read.RowDraft;
import io.tailrace.decode.read.SchemaInterner;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.ChangeSink;
import io.tailrace.model.Gap;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Outcome;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Row;
import io.tailrace.model.Schema.Absent;
import io.tailrace.model.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads wal2json: format 1, with a value for each transaction, and 2, with one for each change. */
public final class Wal2JsonFormat {
  public static final String CHANGES = "change";

  private static final Set<String> TRANSACTION_FIELDS =
      Set.of("xid", "nextlsn", "timestamp", "origin", CHANGES);
  private static final Set<String> MESSAGE_FIELDS =
      Set.of(
          ("action xid timestamp origin lsn nextlsn schema table columns identity pk transactional"
                  + " prefix content")
              .split(" "));
  private static final Set<String> WITHOUT_ROWS = Set.of("B", "C", "M", "message");
  private static final Pattern TRANSACTION_HEAD =
      Pattern.compile(
          "\\{(\\s*\"(xid|nextlsn|timestamp|origin)\"\\s*:\\s*(\"[^\"]*\"|\\d+)\\s*,)*"
              + "\\s*\"change\"\\s*:\\s*\\[");
  private static final Pattern LSN = Pattern.compile("(\\p{XDigit}{1,8})/(\\p{XDigit}{1,8})");
  private static final Gap UNKNOWN_KEY =
      new Gap(
          Gap.Kind.UNKNOWN_KEY,
          "replica identity",
          "an update came without its old key, as the source's replica identity lacks the key");

  private final SchemaInterner tables;
  private final PostgresValues values = new PostgresValues();
  private String lastTimestamp = "";
  private long lastTime;

  public Wal2JsonFormat(SchemaInterner tables) {
    this.tables = tables;
  }

  public static boolean isMessage(Fields value) {
    String action = value.text("action");
    return action.length() == 1
        && (value.hasOnly(MESSAGE_FIELDS)
            || value.value("columns") instanceof List<?>
            || value.value("identity") instanceof List<?>);
  }

  public static boolean isTransaction(Fields value) {
    return value.value(CHANGES) instanceof List<?> changes
        && (value.hasOnly(TRANSACTION_FIELDS)
            || (!changes.isEmpty() && changes.get(0) instanceof Fields first && first.has("kind")));
  }

  /** Whether the text is a transaction up to the bracket that opens its changes. */
  public static boolean isTransactionHead(String json) {
    return TRANSACTION_HEAD.matcher(json).matches();
  }

  public static Fields withChanges(Fields transaction, List<?> changes) {
    Fields copy = new Fields();
    for (int i = 0; i < transaction.size(); i++) {
      copy.add(
          transaction.name(i),
          transaction.name(i).equals(CHANGES) ? changes : transaction.value(i));
    }
    return copy;
  }

  /** The number of an LSN such as {@code 16/B374D848}, or 0. */
  static long lsn(String text) {
    Matcher parts = LSN.matcher(text);
    return parts.matches()
        ? Math.max(0, Long.parseLong(parts.group(1), 16) << 32 | Long.parseLong(parts.group(2), 16))
        : 0;
  }

  public void readMessage(Place place, Fields message, LogCursor progress, ChangeSink sink) {
    long lsn = lsn(message.text("lsn"));
    // Without the commit, the LSN still orders the changes of one row, as each waits for the last.
    Grade grade = progress.commit() == 0 ? Grade.LOOSE : Grade.UNIQUE;
    Log log =
        lsn == 0 ? null : new Log(Log.WAL2JSON, 0, progress.commit(), lsn, progress.index(), grade);
    emit(
        place,
        place.position(log, time(message), Position.UNKNOWN),
        message,
        message.text("action"),
        () ->
            new Images(
                message.has("pk") ? names(message.value("pk")) : null,
                columns(message.value("columns")),
                columns(message.value("identity"))),
        sink);
  }

  public void readChange(
      Place place, Fields transaction, @Nullable Object item, long index, ChangeSink sink) {
    long commit = lsn(transaction.text("nextlsn"));
    // With no LSN, a log of the transaction's own still orders the changes that share an offset.
    int name = commit == 0 ? Position.id(place.stream() + "@" + place.offset()) : Log.WAL2JSON;
    Log log = new Log(name, 0, commit, 0, index, Grade.UNIQUE);
    Fields change = item instanceof Fields fields ? fields : new Fields();
    emit(
        place,
        place.position(log, time(transaction), Position.UNKNOWN),
        change,
        change.text("kind"),
        () ->
            new Images(
                // Format 1 leaves pk out for a table that has none, even with include-pk.
                names(change.section("pk").value("pknames")),
                arrays(change, "column"),
                arrays(change.section("oldkeys"), "key")),
        sink);
  }

  private void emit(
      Place place,
      Position position,
      Fields change,
      String action,
      Supplier<Images> images,
      ChangeSink sink) {
    if (WITHOUT_ROWS.contains(action)) {
      sink.skip(Outcome.HOUSEKEEPING);
      return;
    }
    String name = change.text("table");
    SourceTable table = name.isEmpty() ? null : tables.named("", "", change.text("schema"), name);
    Change read =
        Unreadable.attempt(
            place.origin(),
            table,
            sink,
            () -> {
              if (table == null) {
                throw new InvalidValue("it looks like wal2json, but names no table");
              }
              return change(place, table, position, action, images.get());
            });
    if (read != null) {
      sink.accept(read);
    }
    if (read instanceof Change.Upsert update && lacksOldKey(update)) {
      sink.openGap(update.table(), UNKNOWN_KEY);
    }
  }

  /** Under a replica identity without the key, nothing shows whether an update changed the key. */
  private boolean lacksOldKey(Change.Upsert update) {
    Row before = update.before();
    if (before == null) {
      return false;
    }
    List<String> key = before.schema().key();
    key = key == null || key.isEmpty() ? tables.rule(update.table()).key() : key;
    for (String name : key == null ? List.<String>of() : key) {
      if (before.schema().indexOf(name) < 0 && update.row().schema().indexOf(name) >= 0) {
        return true;
      }
    }
    return false;
  }

  /** The key is null when format 2 was read without {@code include-pk}. */
  private record Images(
      @Nullable List<String> key, @Nullable RowDraft after, @Nullable RowDraft before) {}

  private Change change(
      Place place, SourceTable table, Position position, String action, Images images) {
    RowDraft old = images.before();
    // Nulls are left out of an old row, so one with no column is a whole row of them.
    Row before =
        old == null
            ? null
            : tables.row(table, old, images.key(), old.isEmpty() ? Absent.NULL : Absent.UNSENT);
    return switch (action) {
      case "I", "insert" -> {
        Row row = row(table, images, Absent.NOT_IN_SOURCE);
        yield new Change.Upsert(place.origin(), table, position, Operation.INSERT, row, null);
      }
      case "U", "update" -> {
        if (images.after() != null && before != null) {
          // An unchanged large value is left out of the new row, but a full old row has it.
          images.after().addMissing(before);
        }
        Row row = row(table, images, Absent.UNSENT);
        yield new Change.Upsert(place.origin(), table, position, Operation.UPDATE, row, before);
      }
      case "D", "delete" -> {
        if (before == null) {
          throw new Unreadable(
              Reason.BAD_KEY,
              "it is a delete without the old key",
              "Give the source table a primary key, or REPLICA IDENTITY FULL");
        }
        yield new Change.Delete(place.origin(), table, position, before, null);
      }
      case "T", "truncate" -> new Change.Truncate(place.origin(), table, position);
      default -> throw new InvalidValue("its action is none that wal2json writes");
    };
  }

  private Row row(SourceTable table, Images images, Absent absent) {
    if (images.after() == null || images.after().isEmpty()) {
      throw new InvalidValue("it holds no row");
    }
    return tables.row(table, images.after(), images.key(), absent);
  }

  private @Nullable RowDraft columns(@Nullable Object json) {
    List<?> columns = JsonValues.items(json);
    RowDraft row = new RowDraft(columns.size());
    for (Object each : columns) {
      if (!(each instanceof Fields column) || !column.has("value")) {
        throw new InvalidValue("one of its columns has no value");
      }
      values.read(name(column), column.value("type"), column.value("value"), row);
    }
    return json instanceof List<?> ? row : null;
  }

  private @Nullable RowDraft arrays(Fields holder, String prefix) {
    List<?> names = JsonValues.items(holder.value(prefix + "names"));
    List<?> types = JsonValues.items(holder.value(prefix + "types"));
    List<?> json = JsonValues.items(holder.value(prefix + "values"));
    if (json.size() != names.size() || (!types.isEmpty() && types.size() != names.size())) {
      throw new InvalidValue("its lists of names, types and values differ in length");
    }
    RowDraft row = new RowDraft(names.size());
    for (int i = 0; i < names.size(); i++) {
      values.read(name(names.get(i)), types.isEmpty() ? null : types.get(i), json.get(i), row);
    }
    return holder.value(prefix + "names") instanceof List<?> ? row : null;
  }

  private static List<String> names(@Nullable Object columns) {
    List<String> names = new ArrayList<>();
    JsonValues.items(columns).forEach(column -> names.add(name(column)));
    return names;
  }

  private static String name(@Nullable Object column) {
    if ((column instanceof Fields named ? named.value("name") : column) instanceof String name) {
      return name;
    }
    throw new InvalidValue("one of its columns has no name");
  }

  private long time(Fields record) {
    String timestamp = record.text("timestamp");
    if (!timestamp.equals(lastTimestamp)) {
      lastTime = Place.micros(timestamp);
      lastTimestamp = timestamp;
    }
    return lastTime;
  }
}
