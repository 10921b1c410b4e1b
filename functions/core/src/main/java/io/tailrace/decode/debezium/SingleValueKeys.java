package io.tailrace.decode.debezium;

import io.tailrace.cache.BoundedCache;
import io.tailrace.decode.connect.ConnectSchema;
import io.tailrace.decode.debezium.StreamNotes.Kind;
import io.tailrace.decode.read.RowDraft;
import io.tailrace.decode.read.SchemaInterner;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.json.Fields;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.TableRule;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the column that a record key without field names stands for, and how it is spelled. */
final class SingleValueKeys {
  private static final Pattern IDENTIFIER = Pattern.compile("(?i)(id|key|code|no|number)$");
  private static final List<KeyEncoding> WITH_SCHEMA = encodings(KeyEncoding.BYTES);
  private static final List<KeyEncoding> WITHOUT_SCHEMA = encodings(KeyEncoding.BASE64);

  /** What the rows of a table have shown. */
  record Match(List<String> columns, KeyEncoding encoding) {
    static final Match UNRELATED = new Match(List.of(), KeyEncoding.UNRELATED);
  }

  private final SchemaInterner tables;
  private final StreamNotes notes;
  private final BoundedCache<SourceTable, Match> matches = new BoundedCache<>();

  SingleValueKeys(SchemaInterner tables, StreamNotes notes) {
    this.tables = tables;
    this.notes = notes;
  }

  private static List<KeyEncoding> encodings(KeyEncoding binary) {
    return List.of(
        KeyEncoding.TEXT, KeyEncoding.INTEGER, KeyEncoding.FLOAT, KeyEncoding.UUID_BYTES, binary);
  }

  /** The key of a record that has a row. */
  RecordKey ofRow(
      SourceTable table, Object key, Fields row, ConnectSchema schema, DecodeContext sink) {
    TableRule rule = tables.rule(table);
    List<String> declared = rule.key();
    Match known = matches.find(table);
    if (declared != null && declared.size() != 1) {
      return RecordKey.UNKNOWN;
    } else if (Match.UNRELATED.equals(known)) {
      remember(table, Match.UNRELATED, sink);
      return RecordKey.UNKNOWN;
    }
    List<String> expected = declared != null ? declared : known != null ? known.columns() : null;
    String column = expected == null ? null : spelledAsIn(row, expected.get(0));
    if (column != null && row.has(column) && row.value(column) == null) {
      return RecordKey.naming(List.of(column));
    } else if (column != null && !row.has(column)) {
      KeyEncoding encoding =
          known != null ? known.encoding() : KeyEncoding.forType(rule.columns().get(column), key);
      KeyEncoding.Value value = encoding.value(key);
      if (value == null) {
        throw binaryKey(column);
      }
      remember(table, new Match(List.of(column), encoding), sink);
      return RecordKey.of(column, value);
    }
    // A row with an id of its own is only partitioned by any other field.
    column = column == null && row.has("id") ? "id" : column;
    Match match = match(key, row, column, schema.names().isEmpty() ? WITHOUT_SCHEMA : WITH_SCHEMA);
    if (column != null && Match.UNRELATED.equals(match)) {
      notes.writeOnce(Kind.UNMATCHED_COLUMN, StreamNotes.subject(table), column, sink);
    } else if (column != null
        && known == null
        && notes.read(Kind.UNMATCHED_COLUMN, StreamNotes.subject(table), sink).equals(column)) {
      // Keys that only choose a partition equal some row's by chance, which proves nothing.
      match = Match.UNRELATED;
    }
    if (match != null) {
      remember(table, match, sink);
    }
    return match == null || match.columns().isEmpty()
        ? RecordKey.UNKNOWN
        : RecordKey.naming(match.columns());
  }

  /** Null when the key equals a field that cannot be trusted to identify the row. */
  private static @Nullable Match match(
      Object key, Fields row, @Nullable String column, List<KeyEncoding> encodings) {
    for (KeyEncoding encoding : encodings) {
      String text = encoding.text(key);
      if (text == null) {
        continue;
      } else if (column != null && encoding.matches(text, row.value(column))) {
        return new Match(List.of(column), encoding);
      }
      List<String> equal = new ArrayList<>();
      for (int i = 0; column == null && i < Math.min(row.size(), RowDraft.MAX_COLUMNS); i++) {
        if (encoding.matches(text, row.value(i))) {
          equal.add(row.name(i));
        }
      }
      if (!equal.isEmpty()) {
        // A wrong guess would merge rows, and small numbers are equal by chance.
        String name = equal.get(0);
        boolean plausible = row.value(name) instanceof String || IDENTIFIER.matcher(name).find();
        return equal.size() == 1 && plausible ? new Match(equal, encoding) : null;
      }
    }
    return Match.UNRELATED;
  }

  /** A missing note means text, so any other encoding is noted again in each delivery. */
  void remember(SourceTable table, Match match, DecodeContext sink) {
    if (!match.equals(matches.find(table))) {
      matches.keep(
          table, match, SchemaInterner.weight(table) + match.columns().toString().length());
      notes.writeOnce(Kind.KEY_ENCODING, StreamNotes.subject(table), match.encoding().name(), sink);
    } else if (match.encoding() != KeyEncoding.TEXT) {
      notes.write(Kind.KEY_ENCODING, StreamNotes.subject(table), match.encoding().name(), sink);
    }
  }

  /** What a key that comes without its row stands for. Null if nothing names its column. */
  @Nullable Match recall(SourceTable table, Object key, DecodeContext sink) {
    Match known = matches.find(table);
    if (known != null) {
      return known;
    }
    TableRule rule = tables.rule(table);
    List<String> stored = sink.sourceSchemas().find(table).map(Schema::key).orElse(null);
    List<String> columns =
        stored != null && (!stored.isEmpty() || rule.key() == null) ? stored : rule.key();
    if (columns == null) {
      return null;
    }
    KeyEncoding likely =
        KeyEncoding.forType(columns.isEmpty() ? null : rule.columns().get(columns.get(0)), key);
    String noted = notes.read(Kind.KEY_ENCODING, StreamNotes.subject(table), sink);
    return new Match(
        columns,
        Stream.of(KeyEncoding.values())
            .filter(it -> it.name().equals(noted))
            .findAny()
            .orElse(likely));
  }

  private static String spelledAsIn(Fields row, String column) {
    for (int i = 0; !row.has(column) && i < row.size(); i++) {
      if (row.name(i).equalsIgnoreCase(column)) {
        return row.name(i);
      }
    }
    return column;
  }

  private static Unreadable binaryKey(String column) {
    return new Unreadable(
        Reason.NEEDS_RULE,
        "its Kafka key is binary, and its value has no %s to show what that means"
            .formatted(column),
        "Declare the type in the table's rule, as in `columns: {%s: bigint}`, then run `tailrace replay`"
            .formatted(column));
  }
}
