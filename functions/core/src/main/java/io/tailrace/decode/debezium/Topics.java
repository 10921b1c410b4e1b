package io.tailrace.decode.debezium;

import io.tailrace.cache.BoundedCache;
import io.tailrace.decode.debezium.StreamNotes.Kind;
import io.tailrace.decode.read.SchemaInterner;
import io.tailrace.decode.read.TopicNames;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.json.Fields;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.SourceTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Knows which tables' rows each topic carries, and so whose a tombstone is. */
final class Topics {
  private static final String KEY_SCHEMA_SUFFIX = ".Key";

  private static final class Topic {
    final Set<SourceTable> tables = new LinkedHashSet<>();

    /** Otherwise every row so far took its table from the topic's name. */
    boolean rowsNameTables;
  }

  private final SchemaInterner tables;
  private final StreamNotes notes;
  private final BoundedCache<String, Topic> topics = new BoundedCache<>();
  private final Set<String> askedInDelivery = new HashSet<>();
  private String lastTopic = "";
  private @Nullable SourceTable lastTable;

  Topics(SchemaInterner tables, StreamNotes notes) {
    this.tables = tables;
    this.notes = notes;
  }

  void begin() {
    askedInDelivery.clear();
    lastTable = null;
  }

  void saw(String name, SourceTable table, boolean namedByRow, DecodeContext sink) {
    if (name.isEmpty() || (table.equals(lastTable) && name.equals(lastTopic))) {
      return;
    } else if (lastTable == null) {
      notes.repeatLost(sink);
    }
    lastTopic = name;
    lastTable = table;
    Topic topic = topic(name);
    topic.rowsNameTables |= namedByRow;
    if (topic.tables.add(table)) {
      topics.keep(name, topic, SchemaInterner.weight(table));
      // A table that is alone on its own topic needs no note, until a second one comes.
      if (topic.tables.size() == 2) {
        noteIfExcluded(name, topic.tables.iterator().next(), sink);
      }
      if (topic.tables.size() > 1 || !TopicNames.names(name, table)) {
        noteIfExcluded(name, table, sink);
      }
    }
  }

  /** The destination does not keep an excluded table's topics. */
  private void noteIfExcluded(String name, SourceTable table, DecodeContext sink) {
    if (tables.rule(table).excluded()) {
      notes.writeOnce(Kind.EXCLUDED_ROWS, name, StreamNotes.subject(table), sink);
    }
  }

  private Topic topic(String name) {
    Topic known = topics.find(name);
    return known != null ? known : topics.keep(name, new Topic(), name.length());
  }

  /** Whether the topic is known to carry only rows that take their table from its name. */
  boolean isOneTable(String name) {
    Topic topic = topics.find(name);
    return topic != null && !topic.tables.isEmpty() && !topic.rowsNameTables;
  }

  /** The table of a record that has only a key, or null if nothing names one. */
  @Nullable SourceTable tableOf(ConnectRecord record, DecodeContext sink) {
    String name = record.place().origin().topic();
    SourceTable suggested = record.place().table();
    Topic topic = topic(name);
    if (name.isEmpty() || isOneTable(name)) {
      return suggested;
    }
    if (askedInDelivery.add(name)) {
      for (SourceTable stored : sink.sourceSchemas().onTopic(name)) {
        if (topic.tables.stream().noneMatch(stored::mayBe)) {
          topic.tables.add(stored);
          topic.rowsNameTables |= !stored.equals(suggested);
        }
      }
    }
    Fields key = RecordKeys.fields(record.key());
    String hint = hint(record, key, name);
    List<SourceTable> possible = new ArrayList<>(topic.tables);
    List<SourceTable> named = possible.stream().filter(t -> TopicNames.names(hint, t)).toList();
    if (named.size() == 1) {
      return named.get(0);
    } else if (named.isEmpty() && !hint.isEmpty()) {
      SourceTable hinted = TopicNames.table(hint);
      if (hinted != null
          && (tables.rule(hinted).excluded() || sink.sourceSchemas().find(hinted).isPresent())) {
        return hinted;
      } else if (namesAnother(hint, key, possible, suggested, sink)) {
        throw ambiguous();
      }
    }
    if (possible.isEmpty()) {
      // Tables that were last written before topics were recorded have only this name to go by.
      return suggested;
    } else if (possible.stream().allMatch(table -> tables.rule(table).excluded())) {
      return possible.get(0);
    } else if (possible.size() > 1) {
      possible.removeIf(table -> !mayHaveKey(table, key, sink));
    }
    if (possible.size() != 1 || hasUnseenExcludedTable(name, topic, sink)) {
      throw ambiguous();
    }
    return possible.get(0);
  }

  /** The name that the record's own table would give a topic, if its key shows that. */
  private static String hint(ConnectRecord record, Fields key, String topic) {
    String schema = record.key().schema().name();
    if (key.has(RecordKeys.ROUTER_FIELD)) {
      return key.text(RecordKeys.ROUTER_FIELD);
    }
    // The router renames the key's schema after the topic.
    return schema.endsWith(KEY_SCHEMA_SUFFIX) && !schema.equals(topic + KEY_SCHEMA_SUFFIX)
        ? schema.substring(0, schema.length() - KEY_SCHEMA_SUFFIX.length())
        : "";
  }

  /** Whether a hint that fits none of the topic's tables shows that the key is another table's. */
  private static boolean namesAnother(
      String hint,
      Fields key,
      List<SourceTable> possible,
      @Nullable SourceTable suggested,
      DecodeContext sink) {
    if (key.has(RecordKeys.ROUTER_FIELD)) {
      return !possible.isEmpty() && possible.stream().noneMatch(table -> isMerged(table, sink));
    }
    return possible.stream()
        .anyMatch(
            table ->
                hint.startsWith(table.server() + ".")
                    && !hint.endsWith("." + table.name())
                    && !table.equals(suggested));
  }

  /** Whether the router's field is a key column of the table. */
  static boolean isMerged(SourceTable table, DecodeContext sink) {
    return RecordKeys.stored(table, sink).contains(RecordKeys.ROUTER_FIELD);
  }

  private boolean mayHaveKey(SourceTable table, Fields key, DecodeContext sink) {
    if (tables.rule(table).excluded() || sink.sourceSchemas().find(table).isEmpty()) {
      return true;
    }
    List<String> columns = RecordKeys.stored(table, sink);
    int size = key.size() - (key.has(RecordKeys.ROUTER_FIELD) && !isMerged(table, sink) ? 1 : 0);
    return key.size() == 0
        ? columns.size() == 1
        : columns.size() == size && columns.stream().allMatch(key::has);
  }

  private boolean hasUnseenExcludedTable(String name, Topic topic, DecodeContext sink) {
    if (topic.tables.stream().anyMatch(table -> tables.rule(table).excluded())) {
      return false;
    }
    SourceTable noted = StreamNotes.table(notes.read(Kind.EXCLUDED_ROWS, name, sink));
    return noted != null && tables.rule(noted).excluded();
  }

  private static Unreadable ambiguous() {
    return new Unreadable(
        Reason.BAD_KEY,
        "it is a tombstone on a topic that carries several tables, and its key does not say whose"
            + " it is",
        "Keep the router's key.enforce.uniqueness=true or the key's schema, and mend the tables"
            + " with `tailrace verify --repair`");
  }
}
