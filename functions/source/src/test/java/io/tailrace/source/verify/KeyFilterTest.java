package io.tailrace.source.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.engine.Deadline;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Row;
import io.tailrace.model.SourceTable;
import io.tailrace.source.Database;
import io.tailrace.source.Selection;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyFilterTest {
  @ParameterizedTest
  @CsvSource({
    "date, 0000-00-00",
    "date, 2020-00-00",
    "datetime, 0000-00-00 00:00:00",
    "timestamp, 0000-00-00 00:00:00"
  })
  void aZeroDateFindsItsRowAndNoOther(String type, String zero) {
    try (TestDatabase source = Server.mysqlFamily().newDatabase();
        Database database =
            Database.open(Connector.of(source.url()), "source", Deadline.NONE::remaining)) {
      source.execute(
          "SET sql_mode = ''",
          "CREATE TABLE t (day %s, id int, PRIMARY KEY (day, id))".formatted(type),
          "INSERT INTO t VALUES ('%s', 1), ('%<s', 2), ('2020-01-01', 1)".formatted(zero));
      Selection table = database.describe(SourceTable.of(source.name(), "t")).orElseThrow();
      List<Object> days = new ArrayList<>();

      KeyFilter.read(
          database.flavor(),
          table.columns(table.key()),
          List.of(List.of(zero, "1")),
          filter -> {
            database.read(table, filter, row -> days.add(row.value("day")));
            return List.of();
          });

      assertThat(days).containsExactly(zero);
    }
  }

  @ParameterizedTest
  @CsvSource({"infinity", "-infinity"})
  void anInfiniteTimeStillLetsMySqlFindTheOtherKeys(String infinite) {
    try (TestDatabase copy = Server.mysqlFamily().newDatabase();
        Database database =
            Database.open(Connector.of(copy.url()), "destination", Deadline.NONE::remaining)) {
      copy.execute(
          "CREATE TABLE t (until datetime(6) PRIMARY KEY)", "INSERT INTO t VALUES ('2020-01-01')");
      Selection table = database.describe(SourceTable.of(copy.name(), "t")).orElseThrow();
      List<Row> found = new ArrayList<>();

      KeyFilter.read(
          database.flavor(),
          List.of(new Column("until", ColumnType.INSTANT)),
          List.of(List.of(infinite), List.of("2020-01-01 00:00:00+00")),
          filter -> {
            database.read(table, filter, found::add);
            return List.of();
          });

      assertThat(found).hasSize(1);
    }
  }
}
