package io.tailrace.benchmark;

import io.tailrace.cli.generate.FakeTable;
import io.tailrace.cli.generate.GeneratedColumn;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.util.stream.Collectors;

/** What the programs beside Tailrace need of a database. */
public final class PlainTables {
  private PlainTables() {}

  /** A table with the source's columns and primary key, and nothing else. */
  public static void create(TestDatabase database, FakeTable table, String name) {
    database.execute(
        table.fields().stream()
            .map(field -> field.name() + " " + type(field.type(), database.server()))
            .collect(
                Collectors.joining(", ", "CREATE TABLE " + name + " (", ", PRIMARY KEY (id))")));
  }

  /** Without TLS, which only MySQL's driver would choose on loopback. Every contender uses it. */
  public static String url(TestDatabase database) {
    return database.url() + (database.server() == Server.POSTGRES ? "" : "&sslMode=DISABLED");
  }

  /** The URL's parameter that makes the driver send a batch of inserts as one statement. */
  public static String batchRewriting(Server server) {
    return server == Server.POSTGRES
        ? "&reWriteBatchedInserts=true"
        : "&rewriteBatchedStatements=true";
  }

  private static String type(GeneratedColumn.Type type, Server server) {
    return type == GeneratedColumn.Type.TIMESTAMP && server != Server.POSTGRES
        ? "datetime(6)"
        : type.sql();
  }
}
