package io.tailrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.apply.Deadline;
import io.tailrace.decode.file.FileDecoder;
import io.tailrace.lambda.s3.FileSource;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Has the first release write the fixtures. It compiles against that release alone. */
final class FixtureWriter {
  private static final String DATABASE = ReleasedInputs.SOURCE_DATABASE;
  private static final Path HERE = Path.of("").toAbsolutePath();
  private static final String POSTGRES = System.getenv("TAILRACE_TEST_POSTGRES_URL");

  public static void main(String[] unused) throws Exception {
    for (String server : List.of("postgres", "mysql", "mariadb")) {
      String admin = System.getenv("TAILRACE_TEST_" + server.toUpperCase(Locale.ROOT) + "_URL");
      execute(POSTGRES, "CREATE DATABASE " + DATABASE);
      execute(admin, "CREATE DATABASE " + DATABASE + "_copy");
      try (ReleasedInputs inputs = new ReleasedInputs(HERE)) {
        String url = in(admin, DATABASE + "_copy");
        write(inputs, url, in(POSTGRES, DATABASE));
        String dump = server.equals("postgres") ? dumpPostgres(url) : dumpMySql(url);
        Files.writeString(HERE.resolve(server + ".sql"), dump.replace(HERE + "/", ""));
        Files.writeString(HERE.resolve("source.sql"), dumpPostgres(in(POSTGRES, DATABASE)));
      } finally {
        execute(admin, "DROP DATABASE " + DATABASE + "_copy");
        execute(POSTGRES, "DROP DATABASE " + DATABASE + " WITH (FORCE)");
      }
    }
  }

  private static void write(ReleasedInputs inputs, String url, String source) throws Exception {
    Path vault = HERE.resolve("vault");
    Map<String, String> usual = inputs.settings(url, vault, "usual");
    execute(
        url,
        "CREATE TABLE adopted (id bigint PRIMARY KEY, note varchar(20))",
        "INSERT INTO adopted VALUES (1, 'mine'), (9, 'mine')");
    run(usual, inputs.kafkaEvent("old"), "apply", "-");
    run(inputs.settings(url, vault, "masks"), inputs.kafkaEvent("masked"), "apply", "-");
    for (String stage : List.of("old", "reload")) {
      Stream<String> files = inputs.upload(stage).stream();
      run(usual, "", Stream.concat(Stream.of("apply"), files).toArray(String[]::new));
    }
    try (Destination destination = new Destination(usual, HERE);
        FileSource files = new FileSource(destination.settings(), destination.rules())) {
      var half = files.list("s3://lake/" + ReleasedInputs.HALF_READ).get(0);
      FileDecoder decoder = new FileDecoder(destination.rules());
      destination.engine().deliver(Deadline.NONE, sink -> decoder.resume(half, () -> true, sink));
    }
    capture(usual, source);
  }

  /** The source's clock is set back, so that it is behind that of any machine that goes on. */
  private static void capture(Map<String, String> settings, String source) throws SQLException {
    String setBack =
        "UPDATE tailrace_changes SET changed_at = '2024-03-01Z'::timestamptz + id * interval '1s'";
    execute(
        source,
        "CREATE TABLE captured_counts (id int PRIMARY KEY, n text)",
        "CREATE TABLE captured_keyless (note text)",
        "CREATE TABLE polled (id int PRIMARY KEY, note text, updated_at timestamptz NOT NULL)",
        "INSERT INTO captured_counts VALUES (1, 'one'), (2, '2')",
        "INSERT INTO captured_keyless VALUES ('a'), ('a')",
        "INSERT INTO polled VALUES (1, 'a', '2024-03-01Z')");
    run(settings, "", "capture", "install", "--source", source, "captured_*");
    execute(source, "UPDATE tailrace_captured SET installed_at = '2024-03-01Z'");
    run(settings, "", "capture", "run", "--source", source, "--poll", "polled");
    execute(
        source,
        "INSERT INTO captured_counts VALUES (3, 'three')",
        "INSERT INTO captured_keyless VALUES ('b')",
        setBack,
        "CREATE TABLE applied AS SELECT * FROM tailrace_changes");
    run(settings, "", "capture", "run", "--source", source, "--poll", "polled");
    // As after a run that died before it pruned, with one more change waiting.
    execute(
        source,
        "INSERT INTO tailrace_changes OVERRIDING SYSTEM VALUE SELECT * FROM applied",
        "DROP TABLE applied",
        "UPDATE captured_counts SET n = '22' WHERE id = 2",
        setBack);
  }

  private static void run(Map<String, String> settings, String input, String... arguments) {
    int status =
        new Tailrace(settings, new ByteArrayInputStream(input.getBytes(UTF_8)), HERE)
            .run(
                new PrintWriter(Writer.nullWriter()),
                new PrintWriter(System.err, true, UTF_8),
                arguments);
    if (status != 0 && status != 3) {
      throw new IllegalStateException(arguments[0] + " ended with status " + status);
    }
  }

  private static String dumpPostgres(String url) throws Exception {
    Process dump =
        new ProcessBuilder("pg_dump", "--no-owner", "--rows-per-insert=500", url.substring(5))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String sql = new String(dump.getInputStream().readAllBytes(), UTF_8);
    if (dump.waitFor() != 0) {
      throw new IllegalStateException("pg_dump failed");
    }
    // Without its schema, a destination can be restored into any.
    return sql.replaceAll("(?m)^(--.*|\\\\.*|SET .*|SELECT pg_catalog.set_config.*|)\n", "")
        .replaceAll("(?m)^((?:CREATE|ALTER|INSERT|COMMENT) [^(']*?)public\\.", "$1")
        .replaceAll("(SEQUENCE NAME |setval\\(')public\\.", "$1");
  }

  private static String dumpMySql(String url) throws SQLException {
    StringBuilder sql = new StringBuilder();
    try (Connection connection = DriverManager.getConnection(url)) {
      ResultSet tables = connection.createStatement().executeQuery("SHOW TABLES");
      while (tables.next()) {
        String table = "`" + tables.getString(1) + "`";
        ResultSet ddl = connection.createStatement().executeQuery("SHOW CREATE TABLE " + table);
        ddl.next();
        sql.append(ddl.getString(2)).append(";\n");
        ResultSet row = connection.createStatement().executeQuery("SELECT * FROM " + table);
        List<String> rows = new ArrayList<>();
        while (row.next()) {
          List<String> values = new ArrayList<>();
          for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
            values.add(literal(row, i));
          }
          rows.add("\t(" + String.join(", ", values) + ")");
        }
        if (!rows.isEmpty()) {
          sql.append("INSERT INTO " + table + " VALUES\n" + String.join(",\n", rows) + ";\n");
        }
      }
    }
    return sql.toString();
  }

  private static String literal(ResultSet row, int column) throws SQLException {
    Object value = row.getObject(column);
    if (value instanceof byte[] bytes) {
      return "x'" + HexFormat.of().formatHex(bytes) + "'";
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      return String.valueOf(value).toUpperCase(Locale.ROOT);
    }
    return "'" + row.getString(column).replace("\\", "\\\\").replace("'", "''") + "'";
  }

  private static String in(String url, String database) {
    return url.replaceFirst("(//[^/?]+)[^?]*", "$1/" + database);
  }

  private static void execute(String url, String... statements) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      for (String sql : statements) {
        connection.createStatement().execute(sql);
      }
    }
  }
}
