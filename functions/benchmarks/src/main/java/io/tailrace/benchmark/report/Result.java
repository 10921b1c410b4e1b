package io.tailrace.benchmark.report;

import io.tailrace.benchmark.Figures;
import io.tailrace.benchmark.Scenario;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.stream.Stream;

/**
 * The figures of one scenario on one database.
 *
 * @param conditions the day, the machine, and the database's version and durability
 */
public record Result(String scenario, Server server, String conditions, Figures figures) {

  public static Result of(Scenario scenario, Server server, String remark, Figures figures)
      throws IOException {
    String conditions =
        "%s; %d cores of %s, shared with the database; Java %d; %s%s"
            .formatted(
                LocalDate.now(ZoneOffset.UTC),
                Runtime.getRuntime().availableProcessors(),
                processor(),
                Runtime.version().feature(),
                describe(server),
                remark);
    return new Result(scenario.name(), server, conditions, figures);
  }

  String database() {
    return server == Server.POSTGRES ? "PostgreSQL" : "MySQL";
  }

  private static String processor() throws IOException {
    try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
      return lines
          .filter(line -> line.startsWith("model name"))
          .map(line -> line.substring(line.indexOf(':') + 1).strip())
          .findFirst()
          .orElse(System.getProperty("os.arch"));
    }
  }

  private static String describe(Server server) {
    String query =
        server == Server.POSTGRES
            ? """
            SELECT concat('PostgreSQL ', split_part(current_setting('server_version'), ' ', 1),
              ' with `fsync=', current_setting('fsync'),
              '`, `synchronous_commit=', current_setting('synchronous_commit'),
              '`, `shared_buffers=', current_setting('shared_buffers'), '`')"""
            : """
            SELECT concat('MySQL ', version(),
              ' with `innodb_flush_log_at_trx_commit=', @@innodb_flush_log_at_trx_commit,
              '`, `log_bin=', @@log_bin, '`, `sync_binlog=', @@sync_binlog,
              '`, `local_infile=', @@local_infile,
              '`, `innodb_buffer_pool_size=', @@innodb_buffer_pool_size DIV 1048576, 'M`')""";
    try (TestDatabase database = server.newDatabase()) {
      return database.values(query).get(0);
    }
  }
}
