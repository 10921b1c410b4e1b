package io.tailrace.benchmark;

import io.tailrace.cli.generate.DebeziumSource;
import io.tailrace.cli.generate.GeneratedColumn;
import io.tailrace.cli.generate.Generator;
import io.tailrace.cli.generate.Workload;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.stream.Collectors;
import org.postgresql.PGConnection;

/** A CSV file of orders, and the database's own quickest way to load it. */
record BulkLoader(Path file) {
  static BulkLoader of(Workload workload, Path folder) {
    new Generator(
            Tables.ORDERS,
            workload,
            DebeziumSource.MYSQL,
            Runtime.getRuntime().availableProcessors())
        .write(Generator.Format.CSV, folder, done -> {});
    return new BulkLoader(
        folder.resolve(Generator.DATA_FOLDER).resolve(Tables.ORDERS.name() + ".csv"));
  }

  /** Creates the table and fills it. */
  void load(TestDatabase database, String table) throws Exception {
    PlainTables.create(database, Tables.ORDERS, table);
    if (database.server() == Server.POSTGRES) {
      copy(database, table);
    } else {
      loadData(database, table);
    }
  }

  private void copy(TestDatabase database, String table) throws Exception {
    try (Connection connection = database.connect();
        InputStream bytes = Files.newInputStream(file)) {
      connection
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyIn("COPY " + table + " FROM STDIN (FORMAT csv, HEADER)", bytes);
    }
  }

  /** LOAD DATA needs to be told that {@code true} is 1 and that an empty field is NULL. */
  private void loadData(TestDatabase database, String table) throws Exception {
    String columns =
        Tables.ORDERS.fields().stream()
            .map(GeneratedColumn::name)
            .map(name -> name.equals("gift") || name.equals("note") ? "@" + name : name)
            .collect(Collectors.joining(", "));
    try (Connection connection =
            DriverManager.getConnection(PlainTables.url(database) + "&allowLoadLocalInfile=true");
        Statement statement = connection.createStatement()) {
      statement.execute(
          """
          LOAD DATA LOCAL INFILE '%s' INTO TABLE %s CHARACTER SET utf8mb4
          FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' ESCAPED BY '' IGNORE 1 LINES (%s)
          SET gift = @gift = 'true', note = NULLIF(@note, '')"""
              .formatted(file, table, columns));
    }
  }
}
