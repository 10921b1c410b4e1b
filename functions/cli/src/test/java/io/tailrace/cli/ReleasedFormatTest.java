package io.tailrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.config.Settings;
import io.tailrace.lambda.S3Handler;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Repository;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What the first release stored still opens, and means the same. */
class ReleasedFormatTest {
  private static final Path FIXTURES = Repository.file("functions/cli/src/test/resources/format-1");
  private static final Set<String> DOCUMENTED_COLUMNS =
      Set.of(
          "change", "operation", "time", "changed", "valid_from", "valid_to", "deleted", "origin");

  /** The prefixes of the tables that got one and the same history from different formats. */
  private static final List<String> FORMATS = List.of("my", "pg", "ms", "ora", "dms", "wal");

  @TempDir Path folder;
  private TestDatabase database;
  private ReleasedInputs inputs;
  private Map<String, String> settings;

  @AfterEach
  void close() {
    inputs.close();
    database.close();
  }

  @OnEachServer
  void takesRepeatsOnceAndGoesOnWriting(Server server) throws Exception {
    restore(server, "masks", "usual");
    Map<String, List<String>> released = allRows();
    List<String> setAside = rejectedIds();
    assertThat(run("status").valueStream().map(table -> table.path("table").asString()))
        .containsExactlyInAnyOrderElementsOf(released.keySet());

    // Older changes come first, while only the released positions and markers can stop them.
    applyTopics("late");
    applyFiles(inputs.upload("late"));
    checkOlderChangesTookTheirPlace();

    Map<String, List<String>> settled = allRows();
    List<String> files = inputs.upload("old");
    inputs.upload("reload");
    applyFiles(files);
    for (String stage : List.of("old", "masked", "resent")) {
      applyTopics(stage);
    }
    assertThat(allRows()).containsExactlyInAnyOrderEntriesOf(settled);
    assertThat(rejectedIds()).containsExactlyInAnyOrderElementsOf(setAside);

    applyTopics("new");
    applyFiles(inputs.upload("new"));
    checkNewChangesApplied();
    // Only a load that comes over existing rows leaves doubt.
    assertThat(run("status").valueStream())
        .filteredOn(table -> !table.path("health").asString().equals("ok"))
        .extracting(table -> table.path("table").asString())
        .isSubsetOf("dms_reloaded", "cities");
  }

  @OnEachServer
  void resumesAndReplays(Server server) throws Exception {
    restore(server, "fixes", "usual");
    inputs.upload("old");
    assertThat(rejectedIds().stream().map(id -> run("rejected", "show", id).path("format")))
        .extracting(JsonNode::asString)
        .containsOnly(
            "kafka",
            "kafka-event-record",
            "json-record",
            "dms-row",
            "file",
            "file-reference",
            "file-record-reference",
            "captured-row");

    run("replay");
    assertRows("id, n FROM counts", "1 one", "2 2");
    assertRows("id, n FROM wal_counts", "1 one");
    assertRows("id, n FROM dms_counts", "1 one", "2 2");
    assertRows("id, n FROM captured_counts", "1 one", "2 2", "3 three");
    assertRows("id, note FROM parts", "1 a", "2 b");
    assertRows("id, length(note) FROM large", "1 1048576");
    assertRows("id FROM padded", "1");
    assertRows("email, n FROM people", hash("ann") + " 1", hash("bo") + " two");
    assertThat(run("rejected").valueStream().map(record -> record.path("origin").asString()))
        .containsExactlyInAnyOrder("my.shop.broken-0 offset 0", "my.shop.avro-0 offset 0");

    assertRows("count(*) FROM half", "99");
    assertThat(announce(ReleasedInputs.HALF_READ)).contains("\"Snapshots\":31,", "\"Stale\":0,");
    assertRows("count(*), count(DISTINCT id), max(id) FROM half", "130 130 130");

    goOnCapturing();
  }

  private void checkOlderChangesTookTheirPlace() {
    for (String format : FORMATS) {
      assertRows("id, note FROM %s_items".formatted(format), "1 a3", "3 c2");
      assertRows("note FROM %s_keyless".formatted(format), "a", "a", "c");
    }
    assertRows("_id, note FROM mongo_items", "1 a3", "3 c2");
    assertRows("id, note FROM flat_items", "1 a3", "3 c2");
    assertRows("id, note FROM soft WHERE NOT _tailrace_deleted", "1 a3", "3 c2");
    assertRows("id, note FROM soft WHERE _tailrace_deleted", "2 b2");
    assertRows("id, note FROM adopted", "1 a3", "3 c2", "9 mine");
    assertRows("id, note, body FROM docs", "2 b2 second body");
    assertRows("id, note FROM emptied", "3 c");
  }

  private void checkNewChangesApplied() {
    String[] rows = {"1 a4", "2 b3"};
    for (String format : FORMATS) {
      assertRows("id, note FROM %s_items".formatted(format), rows);
      assertRows("note FROM %s_keyless".formatted(format), "a", "c", "c");
    }
    for (String format : Stream.concat(FORMATS.stream(), Stream.of("mongo")).toList()) {
      String log = "SELECT coalesce(after_note, '-') FROM %s_items_log ORDER BY _tailrace_change";
      List<String> changes = database.values(log.formatted(format));
      assertThat(changes).as(format).hasSize(11);
      assertThat(changes.subList(0, 4)).as(format).containsOnly("a", "b", "c", "c2");
      assertThat(changes).as(format).containsSubsequence("a2", "a3").endsWith("-", "a4", "-", "b3");
    }
    for (String format : List.of("my", "pg", "ms", "ora", "dms")) {
      String versions = " FROM %s_history WHERE _tailrace_operation <> 'delete'".formatted(format);
      assertRows("note" + versions, "a", "a2", "a3", "a4", "b", "b2", "b3", "c", "c2");
      assertRows("id, note" + versions + " AND _tailrace_valid_to IS NULL", rows);
      assertRows("count(*) FROM %s_history".formatted(format), "11");
    }
    assertRows("_id, note FROM mongo_items", rows);
    assertRows("id, note FROM flat_items", rows);
    assertRows("id, note FROM soft WHERE NOT _tailrace_deleted", rows);
    assertRows("id, note FROM soft WHERE _tailrace_deleted", "3 c2");
    assertRows("id, note FROM adopted", "1 a4", "2 b3", "9 mine");
    assertRows("id, note, body FROM docs", "2 b2 second body", "11 a first body");
    assertRows("id, note FROM emptied", "1 a2", "3 c");
    assertRows("note FROM twins", "a", "a", "a");
    // The first release hashed an interval as it was sent.
    assertThat(database.values("SELECT concat(span, '') FROM spans"))
        .singleElement()
        .asString()
        .contains("2");
    assertRows("_tailrace_origin, id, note FROM merged", "east 1 e2", "west 3 w3");
    assertRows("email, n FROM people", hash("ann") + " 3");
    assertRows("id, note FROM dms_reloaded", "1 a3", "3 c", "4 d");
    assertRows("id, note FROM cities", "1 a2", "2 b", "3 c");
  }

  /** The source's name is in the checkpoints, so runs that share a server take turns with it. */
  private void goOnCapturing() throws IOException, SQLException {
    String name = ReleasedInputs.SOURCE_DATABASE;
    String source = Server.POSTGRES.url(name);
    try (TestDatabase admin = Server.POSTGRES.newDatabase()) {
      String drop = "DROP DATABASE IF EXISTS %s WITH (FORCE)".formatted(name);
      admin.execute(
          "SELECT pg_advisory_lock(hashtext('%s'))".formatted(name),
          drop,
          "CREATE DATABASE " + name);
      try {
        execute(source, Files.readString(FIXTURES.resolve("source.sql")));
        execute(
            source,
            """
            UPDATE captured_counts SET n = 'uno' WHERE id = 1;
            INSERT INTO captured_keyless VALUES ('c');
            UPDATE polled SET note = 'shows only in a new copy'""");
        run("capture", "run", "--source", source, "--poll", "polled");
        // The released triggers would leave the inserted value in the copy.
        execute(
            source,
            """
            CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS
              'BEGIN UPDATE captured_counts SET n = 44 WHERE id = NEW.id; RETURN NULL; END';
            CREATE TRIGGER "Fill" AFTER INSERT ON captured_counts FOR EACH ROW EXECUTE FUNCTION fill();
            INSERT INTO captured_counts VALUES (4, '4');
            DELETE FROM captured_counts WHERE id = 3""");
        run("capture", "run", "--source", source, "--poll", "polled");
      } finally {
        admin.execute(drop);
      }
    }
    assertRows("id, n FROM captured_counts", "1 uno", "2 22", "4 44");
    assertRows("note FROM captured_keyless", "a", "a", "b", "c");
    assertRows("id, note FROM polled", "1 a");
  }

  private void restore(Server server, String... rules) throws IOException, SQLException {
    inputs = new ReleasedInputs(FIXTURES);
    database = server.newDatabase();
    String dump = server.name().toLowerCase(Locale.ROOT) + ".sql";
    execute(database.url() + "&allowMultiQueries=true", Files.readString(FIXTURES.resolve(dump)));
    // Markers are pruned by age, and these must not grow old with the calendar.
    database.execute("UPDATE tailrace_markers SET written_at = " + Instant.now().getEpochSecond());
    Path vault = Files.createDirectory(folder.resolve("vault"));
    PathUtils.copyDirectory(FIXTURES.resolve("vault"), vault);
    settings = inputs.settings(database.url(), vault, rules);
  }

  private static void execute(String url, String script) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute(script);
    }
  }

  private JsonNode run(String... arguments) {
    return run(new Cli(folder), Stream.of(arguments));
  }

  private JsonNode run(Cli cli, Stream<String> arguments) {
    settings.forEach(cli::with);
    Cli.Result result = cli.run(Stream.concat(arguments, Stream.of("--format=json")).toArray());
    assertThat(result.status()).as(result.err()).isIn(0, 3);
    return result.json();
  }

  private void applyTopics(String stage) throws IOException {
    run(new Cli(folder).withInput(inputs.kafkaEvent(stage)), Stream.of("apply", "-"));
  }

  private void applyFiles(List<String> locations) {
    // Whether the long record is set aside again depends on the heap.
    Stream<String> files = locations.stream().filter(file -> !file.contains("padded"));
    run(new Cli(folder), Stream.concat(Stream.of("apply"), files));
  }

  /** Only the function resumes a file. Returns its log. */
  private String announce(String key) throws IOException {
    String event =
        Files.readString(Repository.file("events/s3-direct.json"))
            .replace("shop/orders/LOAD00000001.csv", key);
    StringBuilder log = new StringBuilder();
    try (S3Handler handler = new S3Handler(new Settings(settings), log::append)) {
      handler.handleRequest(
          new ByteArrayInputStream(event.getBytes(UTF_8)), OutputStream.nullOutputStream(), null);
    }
    return log.toString();
  }

  private List<String> rejectedIds() {
    return run("rejected").valueStream().map(record -> record.path("id").asString()).toList();
  }

  /** Each table's rows, in the columns that users are told they may read. */
  private Map<String, List<String>> allRows() {
    Map<String, List<String>> columns = new TreeMap<>();
    String query =
        """
        SELECT table_name, column_name FROM information_schema.columns
        WHERE table_schema = '%s' AND table_name NOT LIKE 'tailrace%%' ORDER BY ordinal_position""";
    for (List<String> column : database.rows(query.formatted(database.name()))) {
      String name = column.get(1);
      if (!name.startsWith("_tailrace_")
          || DOCUMENTED_COLUMNS.contains(name.replace("_tailrace_", ""))) {
        columns.computeIfAbsent(column.get(0), table -> new ArrayList<>()).add(name);
      }
    }
    columns.replaceAll((table, names) -> rows(String.join(", ", names) + " FROM " + table));
    return columns;
  }

  private List<String> rows(String selection) {
    return database.rows("SELECT " + selection).stream()
        .map(row -> row.stream().map(String::valueOf).collect(joining(" ")))
        .sorted()
        .toList();
  }

  private void assertRows(String selection, String... rows) {
    assertThat(rows(selection)).as(selection).containsExactlyInAnyOrder(rows);
  }

  private static String hash(String person) {
    return new HmacUtils(HmacAlgorithms.HMAC_SHA_256, ReleasedInputs.MASK_KEY)
        .hmacHex(person + "@example.com");
  }
}
