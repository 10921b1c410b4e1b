package io.tailrace.decode.dms;

import io.tailrace.decode.dms.FileName.Kind;
import io.tailrace.decode.read.Place;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Gap;
import io.tailrace.model.Origin;
import io.tailrace.model.Outcome;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.DmsOptions;
import io.tailrace.rules.Rules;
import io.tailrace.rules.TableRule;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gives meaning to a file's name, and to its lines if it is CSV or Parquet, whoever wrote it. */
public final class RowFile {
  /** The format of a line that was set aside. */
  public static final String KEPT_LINE = "dms-row";

  /** How many lines {@link #start} wants to see. */
  public static final int SAMPLE_SIZE = 20;

  private static final int MOST_TITLE_LINES = 5;

  private final Rules rules;
  private final DmsOptions endpoint;
  private final FileStamp file;
  private final FileName name;
  private final Function<String, Optional<FileStamp>> store;
  private final @Nullable SourceTable onlyTable;
  private @Nullable FileOrder order;
  private @Nullable LoadHistory history;

  /** The store finds the other files of a load by their locations. */
  public RowFile(
      Rules rules,
      DmsOptions endpoint,
      FileStamp file,
      Function<String, Optional<FileStamp>> store) {
    this.rules = rules;
    this.endpoint = endpoint;
    this.file = file;
    this.store = store;
    name = FileName.parse(file.location(), rules, endpoint);
    onlyTable =
        name.kind() == Kind.TRANSACTIONS
            ? null
            : SourceFolders.namedByPattern(name.table(), name, rules);
  }

  /** A file of which only the location is known. */
  public static RowFile missing(Rules rules, DmsOptions endpoint, String location) {
    return new RowFile(rules, endpoint, FileStamp.ofMissing(location), other -> Optional.empty());
  }

  public boolean isFromDms() {
    return name.kind() != Kind.PLAIN;
  }

  /** Null unless a Kafka Connect sink wrote it. */
  public @Nullable TopicFile topic() {
    return name.topic();
  }

  /** Null for a file that holds several tables. */
  public @Nullable SourceTable table() {
    return onlyTable;
  }

  /** Its time when it first came, which storing it again does not change. */
  public Instant firstModified(DecodeContext sink) {
    return Instant.ofEpochMilli(
        new Arrivals(file, name.table(), sink)
            .firstModified(KnownTable.lookUp(name.table(), rules, endpoint, sink)));
  }

  /** A file of several tables takes each option from the first rule that states it. */
  public DmsOptions options() {
    return onlyTable == null
        ? rules.tables().stream()
            .map(TableRule::dms)
            .reduce(DmsOptions.NONE, DmsOptions::or)
            .or(endpoint)
        : rules.forTable(onlyTable).dms().or(endpoint);
  }

  /** How the file ends if its name alone shows that it holds nothing to apply. */
  public Optional<Outcome> exclusion() {
    TopicFile topic = name.topic();
    return topic != null
            && (topic.isBesideValues() || topic.topic().startsWith("__debezium-heartbeat"))
        ? Optional.of(Outcome.HOUSEKEEPING)
        : Optional.ofNullable(onlyTable).flatMap(this::exclusion);
  }

  /** Tombstones that lie apart from the other records cannot be put in order among them. */
  public void markIfTombstones(Predicate<String> exists, DecodeContext sink) {
    TopicFile topic = name.topic();
    if (topic != null && topic.holdsTombstones(file.location(), exists)) {
      sink.openGap(
          topic.table(),
          new Gap(
              Gap.Kind.UNKNOWN_KEY,
              "tombstones of " + topic.topic(),
              file.location()
                  + " holds tombstones without their offsets, so they were not applied"));
    }
  }

  /**
   * Settles the layout and the order of the file.
   *
   * @param columns those of a file that describes itself, else empty
   * @param sample its first lines
   * @return the reader of all its lines, from the first
   * @throws UnreadableFile before anything is emitted
   */
  public Consumer<Line> start(
      List<Column> columns, List<Line> sample, Origin whole, DecodeContext sink) {
    if (sample.isEmpty() && columns.isEmpty()) {
      return RowFile::ignore;
    }
    if (name.kind() == Kind.TRANSACTIONS) {
      return startTransactions(whole, sink);
    }
    if (name.table().name().isEmpty()) {
      throw new UnreadableFile(
          Reason.UNREADABLE, "it lies in no folder. Move it to <schema>/<table>/.");
    }
    KnownTable table =
        isFromDms()
            ? admit(name.table(), sink)
            : KnownTable.lookUp(name.table(), rules, endpoint, sink);
    Line title = columns.isEmpty() ? header(table, sample) : null;
    List<Column> header =
        title == null
            ? columns
            : texts(title).stream().map(text -> new Column(text, ColumnType.UNTYPED)).toList();
    Predicate<Line> isRecord = line -> isRecord(line, title, table, columns.isEmpty());
    Predicate<Line> hasValues = line -> table.isKeyless() || !isBlank(line, columns.isEmpty());
    List<Line> records = sample.stream().filter(isRecord).toList();
    List<Line> rows = records.stream().filter(hasValues).toList();
    if (header.isEmpty() && rows.isEmpty()) {
      if (records.isEmpty() && sample.size() < SAMPLE_SIZE) {
        return RowFile::ignore;
      }
      throw new UnreadableFile(
          Reason.UNREADABLE,
          "its first lines have no values. Remove them and deliver it again, or discard it.");
    }
    if (name.topic() != null
        && header.stream().anyMatch(column -> column.name().startsWith("__"))) {
      throw new UnreadableFile(
          Reason.UNREADABLE,
          "it holds flattened change records, which are read only as JSON or Avro. Set the S3 sink's format to one of those.");
    }
    TableLines lines = lines(table, name.kind(), header, rows);
    if (sample.size() == SAMPLE_SIZE && !rows.isEmpty() && rows.stream().noneMatch(lines::fits)) {
      throw lines.misfit(rows.get(0));
    }
    String firstTimestamp = rows.isEmpty() ? "" : rows.get(0).text(lines.layout().timestamp());
    order = order(table, firstTimestamp, whole, sink).orElse(null);
    LineOrigin.Source source =
        order == null ? null : lines.source(file.location(), name.kind(), order);
    // Spreadsheets add rows of empty cells. DMS and Parquet writers add none of their own.
    boolean mayBePadded = !isFromDms() && columns.isEmpty();
    return line -> {
      if (!isRecord.test(line)) {
        return;
      } else if (mayBePadded && !hasValues.test(line)) {
        sink.skip(Outcome.HOUSEKEEPING);
      } else if (source == null) {
        sink.skip(Outcome.STALE);
      } else {
        lines.read(new LineOrigin(source, line), sink);
      }
    };
  }

  /** Notes that every line has been read. */
  public void finish(DecodeContext sink) {
    if (order != null && order.scale() == FileOrder.Scale.PLAIN) {
      new Arrivals(file, name.table(), sink).finish(order);
    }
  }

  /** Notes that the file is set aside. */
  public void holdPlace(DecodeContext sink) {
    if (order == null && !isFromDms() && name.topic() == null) {
      new Arrivals(file, name.table(), sink).holdPlace();
    }
  }

  /** For a file that was replayed, and may have outlived its folder's content. */
  public void markIfOlderThanLoad(DecodeContext sink) {
    if (history != null && order != null && name.kind() != Kind.TRANSACTIONS) {
      history.markIfOlderThanLoad(file);
    }
  }

  /** Reads a line that was set aside, under today's rules and at its old position. */
  public static void replay(RawRecord kept, Rules rules, DmsOptions endpoint, DecodeContext sink) {
    LineOrigin origin = LineOrigin.restore(kept);
    LineOrigin.Source source = origin.source();
    List<Line> sample = List.of(origin.line());
    int width = origin.line().width();
    CsvLayout frame = source.frame();
    try {
      // A line of transactions has no frame if its table was refused as a whole.
      KnownTable table =
          source.kind() == Kind.TRANSACTIONS && frame == null
              ? missing(rules, endpoint, source.location())
                  .admit(SourceTable.of(source.table().schema(), source.table().name()), sink)
              : KnownTable.lookUp(source.table(), rules, endpoint, sink);
      if (frame != null && frame.width() == width) {
        frame =
            new FrameFinder(table, source.kind(), sample)
                .findTail(frame.operation(), frame.timestamp(), frame.first());
      }
      TableLines lines =
          frame == null
              ? lines(table, source.kind(), source.header(), sample)
              : TableLines.framed(table, frame, width);
      lines.read(origin, sink);
    } catch (UnreadableFile e) {
      e.setAside(origin, source.table(), sink);
    }
  }

  private static TableLines lines(
      KnownTable table, Kind kind, List<Column> header, List<Line> rows) {
    if (!header.isEmpty()) {
      return TableLines.named(table, kind, header, rows);
    }
    CsvLayout frame = new FrameFinder(table, kind, rows).find();
    return TableLines.framed(table, frame, frame.width());
  }

  private KnownTable admit(SourceTable unnamed, DecodeContext sink) {
    SourceTable source = new SourceFolders(rules, endpoint, sink, store).admit(unnamed, name, file);
    return KnownTable.lookUp(source, rules, endpoint, sink);
  }

  /** The first line, if it names the columns. */
  private @Nullable Line header(KnownTable table, List<Line> sample) {
    if (new Header(table, name.kind(), texts(sample.get(0)), List.of()).isHeader()) {
      return sample.get(0);
    }
    for (Line line : sample.subList(1, Math.min(sample.size(), MOST_TITLE_LINES + 1))) {
      if (new Header(table, name.kind(), texts(line), List.of()).isHeaderBelowTitle()) {
        throw table.needsRule(
            "its header seems to be on line %d. Remove any title above the header and deliver it again, unless that line is a row"
                .formatted(line.number()),
            "dms: {header: false}  # only if every line is a row");
      }
    }
    return null;
  }

  /** Files that were joined repeat their header. A table without a key can have any row. */
  private static boolean isRecord(
      Line line, @Nullable Line title, KnownTable table, boolean isCsv) {
    if (title != null && Arrays.equals(line.fields(), title.fields())) {
      return false;
    }
    return line.width() > 1 || !isCsv || !isBlank(line, true) || table.isKeyless();
  }

  private static boolean isBlank(Line line, boolean isCsv) {
    for (Object field : line.fields()) {
      if (field != null && !(isCsv && field instanceof String text && text.isBlank())) {
        return false;
      }
    }
    return true;
  }

  private static void ignore(Line unused) {}

  private static List<String> texts(Line line) {
    return IntStream.range(0, line.width()).mapToObj(line::text).toList();
  }

  private Optional<FileOrder> order(
      KnownTable table, String firstTimestamp, Origin whole, DecodeContext sink) {
    history =
        new LoadHistory(
            table, name, sink, store, location -> FileName.parse(location, rules, endpoint));
    TopicFile topic = name.topic();
    return switch (name.kind()) {
      case PLAIN ->
          Optional.of(
              topic == null
                  ? new Arrivals(file, table.name(), sink).order(table)
                  : FileOrder.ofTopic(topic));
      case LOAD -> history.place(file, Place.micros(firstTimestamp) / 1000, whole);
      case CHANGES, TRANSACTIONS -> {
        long written = written();
        history.sawChanges(file, written);
        if (!table.keepsOnlyLastState()) {
          history.markIfCorrected(file);
        }
        // A corrected file must win over its old self. A mere copy then applies again too.
        long edition = table.keepsOnlyLastState() ? Math.max(0, file.modified()) : 0;
        yield Optional.of(FileOrder.ofChanges(name, file, written, edition));
      }
    };
  }

  private long written() {
    return name.time(options().timeZone())
        .orElseThrow(
            () ->
                new UnreadableFile(
                    Reason.UNREADABLE,
                    "the digits in its name are not a time. Name it yyyyMMdd-HHmmssSSS."))
        .toEpochMilli();
  }

  private Optional<Outcome> exclusion(SourceTable table) {
    if (table.name().startsWith("awsdms_")) {
      return Optional.of(Outcome.HOUSEKEEPING);
    }
    return rules.forTable(table).excluded() ? Optional.of(Outcome.LEFT_OUT) : Optional.empty();
  }

  /** A table that lacks a rule must not hold up the others, so its lines are kept one by one. */
  private Consumer<Line> startTransactions(Origin whole, DecodeContext sink) {
    FileOrder order = FileOrder.ofChanges(name, file, written(), 0);
    Map<SourceTable, Consumer<Line>> readers = new HashMap<>();
    return line -> {
      if (line.width() <= FrameFinder.TRANSACTION_FIELDS || line.text(1).isEmpty()) {
        UnreadableFile fault =
            new UnreadableFile(
                Reason.UNREADABLE,
                "it does not start with an Op, a table and a schema. Check `dms: {delimiter: ...}`"
                    + " in the rules, and deliver the file again.");
        setAside(SourceTable.of("", ""), order, fault, sink).accept(line);
        return;
      }
      readers
          .computeIfAbsent(
              SourceTable.of(line.text(2), line.text(1)),
              table -> startTable(table, line, whole, sink))
          .accept(line);
    };
  }

  private Consumer<Line> startTable(
      SourceTable source, Line first, Origin whole, DecodeContext sink) {
    SourceTable named = SourceFolders.namedByPattern(source, name, rules);
    Optional<Outcome> exclusion = exclusion(named);
    if (exclusion.isPresent()) {
      return line -> sink.skip(exclusion.get());
    }
    FileOrder order = FileOrder.ofChanges(name, file, written(), 0);
    try {
      KnownTable table = admit(source, sink);
      order = order(table, "", whole, sink).orElseThrow();
      TableLines lines = lines(table, Kind.TRANSACTIONS, List.of(), List.of(first));
      LineOrigin.Source shared = lines.source(file.location(), Kind.TRANSACTIONS, order);
      return line -> lines.read(new LineOrigin(shared, line), sink);
    } catch (UnreadableFile e) {
      return setAside(named, order, e, sink);
    }
  }

  private Consumer<Line> setAside(
      SourceTable table, FileOrder order, UnreadableFile fault, DecodeContext sink) {
    LineOrigin.Source source =
        new LineOrigin.Source(file.location(), name.kind(), table, order, List.of(), null);
    return line ->
        fault.setAside(new LineOrigin(source, line), table.name().isEmpty() ? null : table, sink);
  }
}
