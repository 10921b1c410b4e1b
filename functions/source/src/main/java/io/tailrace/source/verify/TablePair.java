package io.tailrace.source.verify;

import io.tailrace.model.Column;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.ValueText;
import io.tailrace.schema.Capabilities;
import io.tailrace.schema.Table;
import io.tailrace.schema.TableColumn;
import io.tailrace.source.Filter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/** A destination table and the source tables that feed it, both read in one form. */
final class TablePair {
  private static final int BYTES_PER_VALUE = 100;

  private final Sides sides;
  private final TableJob job;
  private final OtherSources others;
  private final Table table;
  private final List<Feed> feeds;
  private final List<ComparedColumn> columns;
  private final List<ComparedColumn> key;
  private final int[] keyPlaces;
  private final Schema schema;
  private final CopyRows copy;

  /**
   * Lines the columns up.
   *
   * @throws Refusal if the sources lack the table's key
   */
  TablePair(Sides sides, TableJob job) {
    this.sides = sides;
    this.job = job;
    table = job.table(sides);
    feeds = job.feeds();
    others = OtherSources.of(sides, job, table);
    Capabilities capabilities = sides.repairs().capabilities();
    Map<String, ComparedColumn> byName = new LinkedHashMap<>();
    for (Feed feed : feeds) {
      for (Column column : feed.published().columns()) {
        byName.computeIfAbsent(
            column.name(),
            name ->
                new ComparedColumn(
                    column, storedColumn(name), feed.target().fallback(name), capabilities));
      }
    }
    columns = List.copyOf(byName.values());
    List<String> keyNames = keyNames();
    if (!byName.keySet().containsAll(keyNames)) {
      throw new Refusal(
          Reason.BAD_KEY, "the source lacks the key %s. Check the rules.".formatted(keyNames));
    }
    key = keyNames.stream().map(name -> Objects.requireNonNull(byName.get(name))).toList();
    keyPlaces = key.stream().mapToInt(columns::indexOf).toArray();
    schema =
        new Schema(
            columns.stream().map(c -> new Column(c.name(), c.storedType())).toList(), keyNames);
    copy = new CopyRows(sides.copy(), table, feeds, columns, others.all());
  }

  /** A table that Tailrace has not written to yet knows its columns only by their own names. */
  private @Nullable TableColumn storedColumn(String name) {
    int place = table.indexOf(name);
    return place >= 0
        ? table.columns().get(place)
        : table.columns().stream()
            .filter(
                c -> c.source() == null && c.stored() != null && c.name().equalsIgnoreCase(name))
            .findFirst()
            .orElse(null);
  }

  private List<String> keyNames() {
    List<String> own = Objects.requireNonNullElse(feeds.get(0).published().key(), List.of());
    return Objects.requireNonNullElse(
        table.key(),
        own.isEmpty() ? Objects.requireNonNullElse(table.sourceSchema().key(), own) : own);
  }

  /** The pair with the table as it is now. */
  TablePair afresh() {
    return new TablePair(sides, job);
  }

  Sides sides() {
    return sides;
  }

  CopyRows copy() {
    return copy;
  }

  Table table() {
    return table;
  }

  List<Feed> feeds() {
    return feeds;
  }

  List<ComparedColumn> columns() {
    return columns;
  }

  List<ComparedColumn> key() {
    return key;
  }

  /** The sources' columns, in the types of the table where it has them. */
  Schema schema() {
    return schema;
  }

  /** One source's columns, in the types of the table where it has them. */
  Schema definition(Feed feed) {
    return new Schema(
        feed.published().columns().stream()
            .map(column -> schema.columns().get(schema.indexOf(column.name())))
            .toList(),
        schema.key());
  }

  /** Counts the rows that other sources wrote, and reports those that may be this source's. */
  void countOtherRows(Findings findings) {
    Map<Integer, Long> counts = copy.countOthers();
    findings.otherRows(counts.values().stream().mapToLong(Long::longValue).sum());
    counts.forEach(
        (place, rows) -> {
          if (table.indexOf(OwnColumn.ORIGIN) < 0
              && (place < 0 || others.namesakes().contains(place))) {
            String writer =
                place < 0 ? "someone else" : "the connector " + table.sources().get(place).server();
            findings.problem(
                "%,d row(s) were written by %s and may be extra. Delete them if they are. To merge servers, give the rule an `origin`."
                    .formatted(rows, writer));
          }
        });
  }

  /** Whether these are all the sources that the table has, so that a comparison covers it. */
  boolean isWhole() {
    return others.unread().isEmpty();
  }

  Difference difference(Trace trace, List<String> differing) {
    Map<String, @Nullable String> named = new LinkedHashMap<>();
    key.forEach(column -> named.put(column.name(), trace.key().get(named.size())));
    long gap = trace.source() - trace.copy();
    if (key.isEmpty()) {
      return new Difference(
          gap > 0 ? Difference.Kind.MISSING : Difference.Kind.EXTRA,
          named,
          differing,
          Math.abs(gap));
    }
    Difference.Kind kind =
        trace.copy() == 0
            ? Difference.Kind.MISSING
            : trace.source() == 0 ? Difference.Kind.EXTRA : Difference.Kind.DIFFERENT;
    return new Difference(kind, named, differing, 1);
  }

  void scanSource(Consumer<Sighting> each) {
    feeds.forEach(feed -> feed.scan(sides, seeing(feed, each)));
  }

  Sighting seeInCopy(Row row) {
    return see(null, row, List.of());
  }

  void scanCopy(Consumer<Sighting> each) {
    copy.read(Filter.ALL, row -> each.accept(seeInCopy(row)));
  }

  /** Reads the source's rows under these keys afresh, by the id of their key. */
  Map<Long, List<Sighting>> findInSource(List<Trace> wanted) {
    List<Sighting> found = new ArrayList<>();
    for (Feed feed : feeds) {
      List<String> names = sourceKey(feed);
      List<List<@Nullable String>> keys = new ArrayList<>();
      int first = isAltered(feed) ? key.size() : key.size() - names.size();
      for (Trace trace : wanted) {
        if (!hasOrigin() || Objects.equals(feed.origin(), trace.key().get(0))) {
          keys.add(trace.key().subList(first, trace.key().size()));
        }
      }
      List<Column> keyColumns =
          names.stream().map(name -> new Column(name, feed.selection().typeOf(name))).toList();
      found.addAll(
          KeyFilter.read(
              sides.source().flavor(),
              keyColumns,
              keys,
              filter ->
                  only(
                      wanted,
                      each ->
                          sides
                              .source()
                              .read(
                                  feed.selection(),
                                  filter,
                                  feed.routing(sides, seeing(feed, each))))));
    }
    return byId(found);
  }

  Map<Long, List<Sighting>> findInCopy(List<Trace> wanted) {
    return byId(
        KeyFilter.read(
            copy.flavor(),
            storedKey(),
            wanted.stream().map(Trace::key).toList(),
            filter -> only(wanted, each -> copy.read(filter, row -> each.accept(seeInCopy(row))))));
  }

  /** The key under the names that the database has for it. */
  List<Column> storedKey() {
    return key.stream()
        .map(c -> new Column(c.stored() == null ? c.name() : c.stored().name(), c.storedType()))
        .toList();
  }

  /** A range or a collation may match more keys than were asked for, and a scan matches all. */
  private static List<Sighting> only(List<Trace> wanted, Consumer<Consumer<Sighting>> reader) {
    Set<Long> ids = wanted.stream().map(Trace::id).collect(Collectors.toSet());
    List<Sighting> found = new ArrayList<>();
    reader.accept(
        row -> {
          if (ids.contains(row.trace().id())) {
            found.add(row);
          }
        });
    return found;
  }

  private static Map<Long, List<Sighting>> byId(List<Sighting> rows) {
    return rows.stream().collect(Collectors.groupingBy(row -> row.trace().id()));
  }

  /** Whether the key is one integer on both sides, and is the primary key of the only source. */
  boolean hasIntegerKey() {
    Feed feed = feeds.get(0);
    String name = key.size() == 1 ? feed.sourceName(key.get(0).name()) : null;
    return feeds.size() == 1
        && name != null
        && feed.selection().key().equals(List.of(name))
        && !feed.alters(name)
        && feed.selection().typeOf(name).kind().isInteger()
        && key.get(0).storedType().kind().isInteger();
  }

  private boolean hasOrigin() {
    return !key.isEmpty() && key.get(0).name().equals(OwnColumn.ORIGIN.columnName());
  }

  List<String> sourceKey(Feed feed) {
    List<String> names = new ArrayList<>();
    for (ComparedColumn column : key.subList(hasOrigin() ? 1 : 0, key.size())) {
      String name = feed.sourceName(column.name());
      if (name == null) {
        throw new Refusal(
            Reason.BAD_KEY,
            "%s has no column for the key %s.".formatted(feed.selection().table(), column.name()));
      }
      names.add(name);
    }
    return names;
  }

  boolean isAltered(Feed feed) {
    return sourceKey(feed).stream().anyMatch(feed::alters);
  }

  /** Takes a source's rows as the rules leave them and as they were read. */
  BiConsumer<Row, Row> seeing(Feed feed, Consumer<Sighting> each) {
    List<String> hidden = isAltered(feed) ? sourceKey(feed) : List.of();
    return (row, original) -> {
      List<@Nullable String> ownKey = new ArrayList<>();
      hidden.forEach(name -> ownKey.add(text(original, name)));
      each.accept(see(feed, row, ownKey));
    };
  }

  private Sighting see(@Nullable Feed feed, Row row, List<@Nullable String> ownKey) {
    List<@Nullable String> texts = new ArrayList<>(columns.size());
    StringBuilder content = new StringBuilder(256);
    for (ComparedColumn column : columns) {
      String text = column.comparable(row, texts.size());
      texts.add(text);
      append(content, text);
    }
    List<@Nullable String> keyValues = new ArrayList<>(keyPlaces.length + ownKey.size());
    StringBuilder keyText = new StringBuilder();
    for (int place : keyPlaces) {
      append(keyText, texts.get(place));
      keyValues.add(text(row, columns.get(place).name()));
    }
    keyValues.addAll(ownKey);
    long id = digest(key.isEmpty() ? content : keyText);
    long weight = key.isEmpty() ? 1 : digest(content) | 1;
    int size = content.length() + BYTES_PER_VALUE * columns.size();
    return new Sighting(
        feed,
        row,
        texts,
        new Trace(id, feed == null ? 0 : weight, feed == null ? weight : 0, size, keyValues));
  }

  private static @Nullable String text(Row row, String column) {
    Object value = row.value(column);
    return value == null || !Row.isSent(value) ? null : ValueText.of(value);
  }

  private static void append(StringBuilder out, @Nullable String text) {
    if (text == null) {
      out.append('-');
    } else {
      out.append(text.length()).append(':').append(text);
    }
  }

  private static long digest(StringBuilder text) {
    return MurmurHash3.hash128x64(text.toString().getBytes(StandardCharsets.UTF_8))[0];
  }
}
