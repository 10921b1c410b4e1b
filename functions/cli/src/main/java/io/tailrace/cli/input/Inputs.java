package io.tailrace.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.aws.registry.SchemaRegistries;
import io.tailrace.aws.s3.FileSource;
import io.tailrace.config.Settings;
import io.tailrace.decode.Trigger;
import io.tailrace.decode.avro.AvroContainer;
import io.tailrace.decode.avro.AvroFiles;
import io.tailrace.decode.file.DataFile;
import io.tailrace.decode.format.Formats;
import io.tailrace.decode.format.RecordFile;
import io.tailrace.decode.json.JsonLines;
import io.tailrace.decode.kafka.KafkaEvents;
import io.tailrace.decode.kafka.NotAKafkaEvent;
import io.tailrace.decode.read.Unreadable;
import io.tailrace.decode.registry.SchemaRegistry;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Json;
import io.tailrace.rules.Rules;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import tools.jackson.core.JacksonException;

/** Turns command-line arguments into deliveries. It needs no database. */
public final class Inputs implements AutoCloseable {
  private static final Pattern NEVER_AN_EVENT =
      Pattern.compile("(?is).*\\.(csv|tsv|parquet|avro)(\\.gz|\\.gzip)?");

  private final FileSource files;
  private final Trigger kafka;
  private final JsonLines lines;
  private final AvroFiles avro;
  private final InputStream standardInput;
  private LongConsumer progress = bytes -> {};

  public Inputs(Settings settings, Rules rules, InputStream standardInput) {
    SchemaRegistry registry = new SchemaRegistries(settings);
    files = new FileSource(settings, rules);
    kafka = new KafkaEvents(rules, registry);
    lines = new JsonLines(rules, registry);
    avro = new AvroFiles(new Formats(rules));
    this.standardInput = standardInput;
  }

  /** Finds every input, and reads none yet. */
  public List<Input> deliveries(List<String> arguments) {
    return arguments.stream().flatMap(this::find).toList();
  }

  /** Reports the bytes of the listed files as they are read. */
  public void onProgress(LongConsumer bytes) {
    progress = bytes;
  }

  @Override
  public void close() {
    files.close();
  }

  private Stream<Input> find(String argument) {
    if (argument.equals("-")) {
      String name = "standard input";
      return Stream.of(
          new Input(
              name,
              Input.UNKNOWN_SIZE,
              sink -> readStream(name, new LiveStream(standardInput, sink), sink)));
    }
    Path path = Path.of(argument);
    if (Files.exists(path) && !Files.isRegularFile(path) && !Files.isDirectory(path)) {
      return Stream.of(new Input(argument, Input.UNKNOWN_SIZE, sink -> readPipe(argument, sink)));
    }
    return files.list(argument).stream()
        .map(file -> new Input(file.location(), file.size(), sink -> readFile(file, sink)));
  }

  private void readFile(DataFile file, DecodeContext sink) {
    if (NEVER_AN_EVENT.matcher(file.location()).matches() || content(file) == InputKind.DATA) {
      files.read(new CountedFile(file, progress), sink);
    } else {
      readStream(file.location(), start(file, KafkaEvents.MAX_EVENT_BYTES), sink);
    }
  }

  private static InputKind content(DataFile file) {
    try {
      return InputKind.of(unzipped(start(file, InputKind.HEAD_BYTES)));
    } catch (IOException e) {
      // The file reader sets a damaged file aside.
      return InputKind.DATA;
    }
  }

  private static InputStream start(DataFile file, int mostBytes) {
    return new ByteArrayInputStream(
        file.size() == 0 ? new byte[0] : file.read(0, (int) Math.min(file.size(), mostBytes)));
  }

  private void readPipe(String path, DecodeContext sink) {
    try (InputStream pipe = new FileInputStream(path)) {
      readStream(path, new LiveStream(pipe, sink), sink);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + path, e);
    }
  }

  private void readStream(String name, InputStream source, DecodeContext sink) {
    InputStream bytes = new BufferedInputStream(source);
    try (InputStream unpacked = isGzip(bytes) ? new VerifiedGzip(name, bytes) : null) {
      InputStream stream = unpacked == null ? bytes : new BufferedInputStream(unpacked);
      switch (InputKind.of(stream)) {
        case KAFKA_EVENT -> kafka.decode(stream, sink);
        case S3_EVENT -> files.readEvent(Json.MAPPER.readTree(stream), sink);
        case DATA -> readRecords(name, stream, sink);
      }
    } catch (NotAKafkaEvent e) {
      throw new UnreadableInput(name + ": " + e.getMessage());
    } catch (JacksonException e) {
      throw new UnreadableInput(name + " starts like an S3 event, but is not one JSON value.");
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + name, e);
    }
  }

  private void readRecords(String name, InputStream markable, DecodeContext sink)
      throws IOException {
    // Each run is a stream of its own, or its records would look like repeats of the last run's.
    RecordFile file = new RecordFile(name, UUID.randomUUID().toString(), null, Instant.now());
    markable.mark(AvroContainer.MAGIC.length());
    String start = new String(markable.readNBytes(AvroContainer.MAGIC.length()), UTF_8);
    markable.reset();
    if (!start.equals(AvroContainer.MAGIC)) {
      lines.decode(markable, file, 0, done -> true, sink);
      return;
    }
    try {
      avro.decode(
          new AvroContainer(markable),
          file,
          0,
          done -> true,
          damage -> {
            throw damage;
          },
          sink);
    } catch (InvalidValue | Unreadable e) {
      // A pipe cannot be set aside whole.
      throw new UnreadableInput("Cannot read %s: %s".formatted(name, e.getMessage()));
    }
  }

  private static boolean isGzip(InputStream markable) throws IOException {
    markable.mark(2);
    byte[] magic = markable.readNBytes(2);
    markable.reset();
    return GzipCompressorInputStream.matches(magic, magic.length);
  }

  private static InputStream unzipped(InputStream source) throws IOException {
    InputStream stream = new BufferedInputStream(source);
    return isGzip(stream)
        ? new BufferedInputStream(
            GzipCompressorInputStream.builder()
                .setInputStream(stream)
                .setDecompressConcatenated(true)
                .get())
        : stream;
  }
}
