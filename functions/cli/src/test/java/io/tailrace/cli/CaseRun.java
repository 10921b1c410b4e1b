package io.tailrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import tools.jackson.databind.JsonNode;

/** One case on one destination: plays its steps, and checks what they leave. */
final class CaseRun implements AutoCloseable {
  private final String engine;
  private final Path folder;
  private final TestDatabase destination;
  private final TestDatabase source;
  private final List<Integer> exits = new ArrayList<>();
  private final StringBuilder output = new StringBuilder();

  CaseRun(Case spec, String engine, Path folder) {
    this.engine = engine;
    this.folder = folder;
    destination = server(engine).newDatabase();
    source = spec.sourceEngine() == null ? null : server(spec.sourceEngine()).newDatabase();
  }

  private static Server server(String engine) {
    return engine.equals("postgres") ? Server.POSTGRES : Server.mysqlFamily();
  }

  void play(Case.Step step) throws IOException {
    if (step.run() != null) {
      run(step);
    } else if (step.sourceSql() != null) {
      step.sourceSql().forEach(source::execute);
    } else if (step.copy() != null) {
      Path target = Files.createDirectories(folder.resolve(step.copy().get(1)));
      PathUtils.copyDirectory(folder.resolve(step.copy().get(0)), target, REPLACE_EXISTING);
    } else if (step.remove() != null) {
      PathUtils.deleteDirectory(folder.resolve(step.remove()));
    } else if (step.mtime() != null) {
      for (Map.Entry<String, String> file : step.mtime().entrySet()) {
        FileTime time = FileTime.from(OffsetDateTime.parse(file.getValue()).toInstant());
        Files.setLastModifiedTime(folder.resolve(file.getKey()), time);
      }
    } else if (step.fill() != null) {
      for (String name : step.fill()) {
        Path file = folder.resolve(name);
        Files.writeString(file, Files.readString(file).replace("$DATABASE", source.name()));
      }
    } else {
      forEngine(step.sql()).forEach(statement -> destination.execute(statement.stringValue()));
    }
  }

  private void run(Case.Step step) {
    List<String> arguments = new ArrayList<>();
    for (String argument : step.run()) {
      Path file = folder.resolve(argument);
      arguments.add(
          argument.equals("$SOURCE")
              ? source.url()
              : Files.exists(file) ? file.toString() : argument);
    }
    if (!Boolean.FALSE.equals(step.to())) {
      arguments.addAll(List.of("--to", destination.url()));
    }
    Cli cli = new Cli(folder);
    if (step.env() != null) {
      step.env().forEach(cli::with);
    }
    Cli.Result result = cli.run(arguments.toArray());
    exits.add(result.status());
    output.append(result.out()).append(result.err());
  }

  void check(Case.Result right) {
    if (right.exit() != null) {
      assertThat(exits.get(exits.size() - 1)).as("the exit status").isIn(right.exit());
    }
    if (right.anyExit() != null) {
      assertThat(exits).containsAnyElementsOf(right.anyExit());
    }
    if (right.output() != null) {
      assertThat(output).containsPattern(Pattern.compile(right.output(), Pattern.CASE_INSENSITIVE));
    }
    if (right.tables() != null) {
      assertThat(destination.tables()).containsExactlyInAnyOrderElementsOf(right.tables());
    }
    for (Case.Query query : orNone(right.queries())) {
      String sql = forEngine(query.sql()).stringValue();
      assertThat(rows(sql))
          .as(sql)
          .containsExactlyInAnyOrderElementsOf(
              query.rows().stream().map(row -> texts(row.stream())).toList());
    }
    orNone(right.nowhere()).forEach(this::checkIsInNoTable);
    orNone(right.flagged()).forEach(table -> assertThat(health(table)).isEqualTo("needs_repair"));
    orNone(right.healthy()).forEach(table -> assertThat(health(table)).isEqualTo("ok"));
  }

  String output() {
    return output.toString();
  }

  private List<List<String>> rows(String sql) {
    Cli.Result result = new Cli(folder).run("sql", "--to", destination.url(), "--format=json", sql);
    assertThat(result.status()).as(result.err()).isZero();
    return result.json().valueStream().map(row -> texts(row.valueStream())).toList();
  }

  private static List<String> texts(Stream<JsonNode> row) {
    return row.map(value -> value == null || value.isNull() ? null : value.asString()).toList();
  }

  private String health(String table) {
    return new Cli(folder)
        .run("status", "--to", destination.url(), "--format=json")
        .json()
        .valueStream()
        .filter(status -> status.path("table").asString().equals(table))
        .map(status -> status.path("health").asString())
        .findFirst()
        .orElse("no such table");
  }

  private void checkIsInNoTable(String secret) {
    String all = "SELECT table_name FROM information_schema.tables WHERE table_schema = '%s'";
    for (String table : destination.values(all.formatted(destination.name()))) {
      assertThat(destination.rows("SELECT * FROM " + destination.quote(table)).toString())
          .as(table)
          .doesNotContain(spellings(secret));
    }
  }

  /** The text and its base64 at each alignment, and those again in the hex of a binary column. */
  private static List<String> spellings(String secret) {
    byte[] bytes = secret.getBytes(UTF_8);
    Stream<String> base64 =
        IntStream.range(0, 3)
            .mapToObj(from -> Arrays.copyOfRange(bytes, from, from + (bytes.length - from) / 3 * 3))
            .map(Base64.getEncoder()::encodeToString);
    return Stream.concat(Stream.of(secret), base64)
        .flatMap(text -> Stream.of(text, HexFormat.of().formatHex(text.getBytes(UTF_8))))
        .toList();
  }

  private JsonNode forEngine(JsonNode sql) {
    return sql.isObject() ? sql.get(engine) : sql;
  }

  private static <T> List<T> orNone(List<T> list) {
    return list == null ? List.of() : list;
  }

  @Override
  public void close() {
    destination.close();
    if (source != null) {
      source.close();
    }
  }
}
