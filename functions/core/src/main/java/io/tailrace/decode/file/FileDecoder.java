package io.tailrace.decode.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tailrace.decode.avro.AvroContainer;
import io.tailrace.decode.avro.AvroFiles;
import io.tailrace.decode.dms.FileStamp;
import io.tailrace.decode.dms.Line;
import io.tailrace.decode.dms.OffsetWatch;
import io.tailrace.decode.dms.RowFile;
import io.tailrace.decode.dms.TopicFile;
import io.tailrace.decode.dms.UnreadableFile;
import io.tailrace.decode.format.Formats;
import io.tailrace.decode.format.RecordFile;
import io.tailrace.decode.json.JsonLines;
import io.tailrace.decode.kafka.MessageDecoder;
import io.tailrace.decode.read.KeptOrigin;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.decode.registry.SchemaRegistry;
import io.tailrace.model.ColumnType;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Origin;
import io.tailrace.model.Outcome;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Rejection.Reason;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.DmsOptions;
import io.tailrace.rules.Rules;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.zip.ZipException;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads any data file: CSV, Parquet, Avro or JSON lines, plain or gzipped. One thread at a time.
 */
public final class FileDecoder {
  private static final Set<String> KEPT_FORMATS =
      Set.of(
          OpenFile.KEPT_WHOLE,
          OpenFile.KEPT_REFERENCE,
          OpenFile.KEPT_RECORD_REFERENCE,
          RowFile.KEPT_LINE);
  private static final Set<String> JSON_EXTENSIONS = Set.of("json", "jsonl", "ndjson");
  private static final Set<String> ROW_EXTENSIONS = Set.of("csv", "tsv", "parquet");
  private static final int START_SIZE = 256;

  private final Rules rules;
  private final DmsOptions endpoint;
  private final FileStore store;
  private final Formats formats;
  private final JsonLines jsonLines;
  private final AvroFiles avroFiles;
  private final MessageDecoder messages;

  /** The endpoint's options count where a rule states none. */
  public FileDecoder(Rules rules, DmsOptions endpoint, FileStore store, SchemaRegistry registry) {
    this.rules = rules;
    this.endpoint = endpoint;
    this.store = store;
    formats = new Formats(rules);
    jsonLines = new JsonLines(formats, registry);
    avroFiles = new AvroFiles(formats);
    messages = new MessageDecoder(formats, registry);
  }

  public FileDecoder(Rules rules) {
    this(rules, DmsOptions.NONE, FileStore.DISK, SchemaRegistry.NONE);
  }

  /** Reads a file from start to end. What cannot be read is set aside. */
  public void read(DataFile file, DecodeContext sink) {
    read(new OpenFile(file), FileProgress.NONE, sink);
  }

  /**
   * Reads on from where an earlier call stopped or was killed. Every call gets some records done.
   *
   * @return whether the file is finished
   */
  public boolean resume(DataFile file, BooleanSupplier timeIsUp, DecodeContext sink) {
    OpenFile open = new OpenFile(file);
    FileProgress.Saved progress =
        new FileProgress.Saved(open, sink, timeIsUp, formats::holdsRecords);
    read(open, progress, sink);
    return progress.finish();
  }

  public MissingFiles missingFiles() {
    return new MissingFiles(rules, endpoint);
  }

  public static boolean replays(RawRecord kept) {
    return KEPT_FORMATS.contains(kept.format());
  }

  /** Reads a set-aside file, line or long record again. */
  public void replay(RawRecord kept, DecodeContext sink) {
    switch (kept.format()) {
      case RowFile.KEPT_LINE -> RowFile.replay(kept, rules, endpoint, sink);
      case OpenFile.KEPT_WHOLE -> read(OpenFile.restore(kept), sink);
      default -> replayReference(kept, sink);
    }
  }

  /** Other content at the location says nothing of the rows that were set aside. */
  private void replayReference(RawRecord kept, DecodeContext sink) {
    FileStamp stamp = OpenFile.stampOf(kept);
    OpenFile file = store.find(stamp.location()).map(OpenFile::new).orElse(null);
    if (file == null || !file.isMeantBy(stamp)) {
      keepMissing(kept, stamp, sink);
    } else if (kept.format().equals(OpenFile.KEPT_RECORD_REFERENCE)) {
      replayLongRecord(kept, stamp, file, sink);
    } else {
      read(file, FileProgress.NONE, sink);
    }
  }

  private void replayLongRecord(
      RawRecord kept, FileStamp stamp, OpenFile file, DecodeContext sink) {
    try (InputStream content = file.content()) {
      RecordFile json = recordFile(stamp, rowFile(stamp), sink);
      jsonLines.decodeLong(content, json, number -> kept, OpenFile.recordNumberOf(kept), sink);
    } catch (IOException | UncheckedIOException e) {
      setAside(new KeptOrigin(stamp.location(), kept), null, e, sink);
    }
  }

  private static RecordFile recordFile(FileStamp stamp, RowFile rows, DecodeContext sink) {
    TopicFile topic = rows.topic();
    return topic == null
        ? new RecordFile(
            stamp.location(), stamp.contentName(), rows.table(), rows.firstModified(sink))
        : new RecordFile(stamp.location(), topic.stream(), rows.table(), null, topic.offset());
  }

  private void keepMissing(RawRecord kept, FileStamp stamp, DecodeContext sink) {
    new UnreadableFile(
            Reason.UNREADABLE,
            "only its location was kept, and it is no longer there or has other content. Put it"
                + " back and run `tailrace replay`, or discard this record if another file replaces it.")
        .setAside(new KeptOrigin(stamp.location(), kept), rowFile(stamp).table(), sink);
  }

  private RowFile rowFile(FileStamp stamp) {
    return new RowFile(
        rules,
        endpoint,
        stamp,
        location -> store.find(location).map(it -> new OpenFile(it).stamp()));
  }

  /** Whether the name says that it is CSV or Parquet. */
  static boolean holdsRows(String location) {
    return ROW_EXTENSIONS.contains(extension(location));
  }

  private static String extension(String location) {
    return FilenameUtils.getExtension(
        location.toLowerCase(Locale.ROOT).replaceFirst("\\.(gz|gzip)$", ""));
  }

  private void read(OpenFile file, FileProgress progress, DecodeContext sink) {
    RowFile rows = rowFile(file.stamp());
    rows.markIfTombstones(location -> store.find(location).isPresent(), sink);
    Outcome exclusion = rows.exclusion().orElse(null);
    // JSON records may name other tables than their file does.
    if (exclusion != null
        && (rows.isFromDms() || (rows.topic() != null && exclusion == Outcome.HOUSEKEEPING))) {
      sink.skip(exclusion);
      return;
    }
    MissingFiles.arrived(file.location(), rows, sink);
    TopicFile topic = rows.topic();
    if (topic == null) {
      readContent(file, rows, progress, sink);
    } else {
      OffsetWatch watch = new OffsetWatch(topic, file.stamp(), rules, sink);
      readContent(file, rows, progress, watch);
      watch.finish();
    }
  }

  private void readContent(OpenFile file, RowFile rows, FileProgress progress, DecodeContext sink) {
    Outcome exclusion = rows.exclusion().orElse(null);
    String extension = extension(file.location());
    boolean isCsv = rows.isFromDms() || extension.equals("csv") || extension.equals("tsv");
    boolean isJson = JSON_EXTENSIONS.contains(extension);
    boolean isAvro = extension.equals("avro");
    try (InputStream content = new BufferedInputStream(file.content())) {
      content.mark(START_SIZE);
      String start = new String(content.readNBytes(START_SIZE), ISO_8859_1);
      content.reset();
      boolean isParquet =
          extension.equals("parquet") || (start.startsWith(ParquetLines.MAGIC) && !isCsv);
      isJson |= !isCsv && start.matches("(?s)(\u00ef\u00bb\u00bf)?\\s*[{\\[].*");
      isAvro |= start.startsWith(AvroContainer.MAGIC);
      if (!isJson && !isAvro && exclusion != null) {
        sink.skip(exclusion);
        return;
      } else if (progress.resumeAt() == 0) {
        file.verify();
      }
      if (isAvro && !start.isEmpty()) {
        readAvro(file, content, rows, progress, sink);
      } else if (isJson) {
        readJson(file, content, rows, progress, sink);
      } else if (start.isEmpty()) {
        return;
      } else if (isParquet) {
        readParquet(file, content, rows, progress, sink);
      } else if (rows.topic() != null) {
        throw new UnreadableFile(
            Reason.UNREADABLE,
            "it is named like a file of Kafka Connect's S3 sink, but holds no JSON, Avro or Parquet. Set the sink's format to Avro, or to JSON, plain or gzipped, or rename the file.");
      } else {
        String delimiter = extension.equals("tsv") ? "\t" : ",";
        readLines(new CsvLines(content, rows.options(), delimiter), file, rows, progress, sink);
      }
    } catch (IOException | UncheckedIOException | UnreadableFile e) {
      setAside(file, isJson || isAvro ? null : rows.table(), e, sink);
      if (!isJson && !isAvro) {
        rows.holdPlace(sink);
      }
    }
  }

  private void readJson(
      OpenFile file, InputStream content, RowFile rows, FileProgress progress, DecodeContext sink)
      throws IOException {
    TopicFile topic = rows.topic();
    OpenFile keys = keysOf(file, topic);
    if (topic == null || keys == null) {
      jsonLines.decode(
          content,
          recordFile(file.stamp(), rows, sink),
          file::referenceTo,
          progress.resumeAt(),
          progress::mayGoOnAfter,
          sink);
      return;
    }
    keys.verify();
    try (InputStream keyLines = keys.content()) {
      messages.decode(
          () ->
              new KeyedRecords(
                  topic, KeyedRecords.lines(keyLines), KeyedRecords.lines(content), progress),
          sink);
    }
  }

  private void readAvro(
      OpenFile file, InputStream content, RowFile rows, FileProgress progress, DecodeContext sink)
      throws IOException {
    TopicFile topic = rows.topic();
    OpenFile keys = keysOf(file, topic);
    Consumer<InvalidValue> onDamage =
        damage ->
            new Unreadable(
                    Reason.UNREADABLE,
                    String.valueOf(damage.getMessage()),
                    "Deliver a whole and undamaged copy")
                .setAside(file, null, sink);
    try (InputStream keyBytes = keys == null ? null : keys.content()) {
      AvroContainer values = new AvroContainer(content);
      if (topic == null || keyBytes == null) {
        avroFiles.decode(
            values,
            recordFile(file.stamp(), rows, sink),
            progress.resumeAt(),
            progress::mayGoOnAfter,
            onDamage,
            sink);
      } else {
        Iterator<String> keyLines = KeyedRecords.lines(new AvroContainer(keyBytes));
        messages.decode(
            () -> new KeyedRecords(topic, keyLines, KeyedRecords.lines(values), progress), sink);
      }
    } catch (InvalidValue e) {
      onDamage.accept(e);
    } catch (Unreadable e) {
      e.setAside(file, null, sink);
    }
  }

  private @Nullable OpenFile keysOf(OpenFile values, @Nullable TopicFile topic) {
    return topic == null
        ? null
        : topic
            .keysLocation(values.location())
            .flatMap(store::find)
            .map(OpenFile::new)
            .orElse(null);
  }

  /** A failure of the store is thrown on, since the file itself may be sound. */
  private static void setAside(
      Origin origin, @Nullable SourceTable table, Exception thrown, DecodeContext sink) {
    RuntimeException fault =
        Faults.explain(
            thrown, "it is damaged, or does not match its checksum. Deliver a whole copy.");
    if (!(fault instanceof UnreadableFile unreadable)) {
      throw fault;
    }
    unreadable.setAside(origin, table, sink);
  }

  private static void readParquet(
      OpenFile file, InputStream content, RowFile rows, FileProgress progress, DecodeContext sink) {
    // DMS flags every timestamp as UTC, also those that have no zone in the source.
    ColumnType utcTimestamps = rows.isFromDms() ? ColumnType.DATETIME : ColumnType.INSTANT;
    if (!file.isGzip()) {
      readLines(ParquetLines.open(file, utcTimestamps), file, rows, progress, sink);
      return;
    }
    // Parquet is read from its end, which gzip does not allow.
    try {
      Path copy = Files.createTempFile("tailrace", ".parquet");
      try (OutputStream unpacked = Files.newOutputStream(copy)) {
        content.transferTo(unpacked);
        readLines(ParquetLines.open(DataFile.of(copy), utcTimestamps), file, rows, progress, sink);
      } finally {
        Files.deleteIfExists(copy);
      }
    } catch (ZipException | EOFException e) {
      throw new UncheckedIOException(e);
    } catch (IOException e) {
      throw new FileUnavailable(file.location(), "it cannot be unpacked to disk: " + e);
    }
  }

  private static void readLines(
      Lines lines, OpenFile file, RowFile rows, FileProgress progress, DecodeContext sink) {
    List<Line> sample = new ArrayList<>();
    Line line;
    while (sample.size() < RowFile.SAMPLE_SIZE && (line = lines.next()) != null) {
      sample.add(line);
    }
    Consumer<Line> reader = rows.start(lines.columns(), sample, file, sink);
    sample.stream().skip(progress.resumeAt()).forEach(reader);
    long done = Math.max(progress.resumeAt(), sample.size());
    lines.skip(done - sample.size());
    while ((line = lines.next()) != null) {
      reader.accept(line);
      if (!progress.mayGoOnAfter(++done)) {
        return;
      }
    }
    rows.finish(sink);
    if (file.isRestored()) {
      rows.markIfOlderThanLoad(sink);
    }
  }
}
