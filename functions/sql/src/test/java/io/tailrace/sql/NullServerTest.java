package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.engine.Deadline;
import io.tailrace.model.ColumnType;
import io.tailrace.sql.connect.Connector;
import io.tailrace.sql.dialect.Field;
import io.tailrace.sql.dialect.Relation;
import io.tailrace.sql.dialect.Statements;
import io.tailrace.storage.Locking;
import java.sql.SQLException;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class NullServerTest {
  private static final Field ID = new Field("id", ColumnType.INT64);
  private static final List<Field> FIELDS = List.of(ID, new Field("note", ColumnType.TEXT));
  private static final Relation TABLE = new Relation("notes", List.of(ID), "");

  /** The warm-up would hide a failure by trying again, and so compile the wrong code. */
  @ParameterizedTest
  @EnumSource(Dialects.class)
  void theRealDriverLoadsWritesAndReadsWithoutAnError(Dialects database) throws SQLException {
    List<Object[]> rows =
        LongStream.range(0, 1000).mapToObj(id -> new Object[] {id, "one\ntwo"}).toList();
    Session session = new Session(Connector.of(database.nullUrl()), () -> Deadline.NONE);
    Statements statements = session.statements();
    statements.allowBulkLoader(true);

    // PostgreSQL's driver turns to prepared statements and binary results after a few uses.
    for (int use = 0; use < 5; use++) {
      statements.insert(TABLE, FIELDS, rows);
      IntSupplier met = statements.upsertCounting(TABLE, FIELDS, rows, List.of());
      session.commit();

      assertThat(met.getAsInt()).isGreaterThanOrEqualTo(rows.size());
      assertThat(statements.select(TABLE, FIELDS, rows.subList(0, 1), Locking.NONE)).isEmpty();
    }
    session.close();
  }
}
