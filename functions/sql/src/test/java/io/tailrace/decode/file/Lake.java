package io.tailrace.decode.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.RejectedFilter;
import io.tailrace.engine.RejectedRecord;
import io.tailrace.engine.Report;
import io.tailrace.engine.Secrecy;
import io.tailrace.model.Gap;
import io.tailrace.rules.Rules;
import io.tailrace.sql.JdbcDestination;
import io.tailrace.sql.MemoryVault;
import io.tailrace.sql.connect.Connector;
import io.tailrace.storage.Health;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;

/** A folder of data files, and a database to which they are applied. */
public final class Lake implements AutoCloseable {
  public static final String ITEMS =
      "{source: shop.items, key: [id], columns: {id: int, note: text}}";

  public final TestDatabase db;

  private final Path folder;
  private Engine engine;

  /** Each rule is an entry of {@code tables}. */
  public Lake(Server server, Path folder, String... rules) {
    this.folder = folder;
    db = server.newDatabase();
    engine = engine(rules);
  }

  /** {@link #ITEMS} with more keys. */
  public static String items(String more) {
    return ITEMS.replaceFirst("}$", ", ") + more + "}";
  }

  public static byte[] gzip(byte[] content) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream packed = new GZIPOutputStream(bytes)) {
      packed.write(content);
    }
    return bytes.toByteArray();
  }

  public Path write(String name, String... lines) {
    return write(name, (String.join("\n", lines) + "\n").getBytes(UTF_8));
  }

  public Path write(String name, byte[] content) {
    try {
      Path file = folder.resolve(name);
      Files.createDirectories(file.getParent());
      return Files.write(file, content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Path storedAt(String time, Path file) throws IOException {
    return Files.setLastModifiedTime(file, FileTime.from(Instant.parse(time)));
  }

  public Report apply(Path... files) {
    Report all = new Report();
    for (Path file : files) {
      all.add(engine.deliver(Deadline.NONE, sink -> decoder().read(DataFile.of(file), sink)));
    }
    return all;
  }

  public Report apply(String name, String... lines) {
    return apply(write(name, lines));
  }

  /** Applies as little of a file as one invocation may, and says whether it is finished. */
  public boolean applyInAHurry(DataFile file) {
    AtomicBoolean finished = new AtomicBoolean();
    engine.deliver(Deadline.NONE, sink -> finished.set(decoder().resume(file, () -> true, sink)));
    return finished.get();
  }

  void reportOverwritten(String location, String version) {
    engine.deliver(
        Deadline.NONE, sink -> decoder().missingFiles().overwritten(location, version, sink));
  }

  public void restartWith(String... rules) {
    engine.close();
    engine = engine(rules);
  }

  public void replayWith(String... rules) {
    restartWith(rules);
    engine.replay(RejectedFilter.ALL, decoder()::replay);
  }

  /** The rows of a query, each as its values joined by bars. */
  public List<String> rows(String sql) {
    return db.rows(sql).stream()
        .map(row -> row.stream().map(String::valueOf).collect(Collectors.joining("|")))
        .toList();
  }

  public List<String> items() {
    return rows("SELECT id, note FROM items ORDER BY id, note");
  }

  public List<RejectedRecord> rejected() {
    List<RejectedRecord> records = new ArrayList<>();
    engine.rejected(RejectedFilter.ALL, records::add);
    return records;
  }

  /** The kinds of gap for which any table needs repair. */
  public List<Gap.Kind> marks() {
    return engine.status().stream()
        .flatMap(table -> table.reasons().stream())
        .map(Health.Reason::kind)
        .toList();
  }

  public List<String> reasons() {
    return rejected().stream().map(record -> record.rejection().message()).toList();
  }

  private FileDecoder decoder() {
    return new FileDecoder(engine.rules());
  }

  private Engine engine(String... rules) {
    byte[] yaml = ("tables: " + Arrays.toString(rules)).getBytes(UTF_8);
    return new Engine(
        new JdbcDestination(Connector.of(db.url())),
        Rules.parse(yaml, "rules"),
        new Secrecy(null, new MemoryVault()));
  }

  @Override
  public void close() {
    engine.close();
    db.close();
  }
}
