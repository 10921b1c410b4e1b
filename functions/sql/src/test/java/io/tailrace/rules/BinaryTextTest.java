package io.tailrace.rules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.json.JsonLines;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.Engine;
import io.tailrace.engine.RejectedFilter;
import io.tailrace.engine.Secrecy;
import io.tailrace.model.SourceTable;
import io.tailrace.sql.JdbcDestination;
import io.tailrace.sql.connect.Connector;
import io.tailrace.testing.OnEachServer;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BinaryTextTest {
  private static final String RECORD =
      """
      {'schema':{'type':'struct','fields':[{'field':'id','type':'int32'},\
      {'field':'body','type':'string','parameters':{'@type':'BLOB'}},\
      {'field':'tag','type':'string','parameters':{'@type':'VARBINARY','@length':'4'}}]},\
      'payload':{'id':%d,'body':%s,'tag':%s}}
      """;
  private static final String BODIES = "SELECT body FROM t ORDER BY id";

  @OnEachServer
  void aValueOrItsNeighbourProvesTheForm(Server server) {
    try (TestDatabase database = server.newDatabase();
        Engine engine = engine(database, "")) {
      apply(
          engine,
          RECORD.formatted(1, "'3q2-7w=='", null),
          RECORD.formatted(2, "'00ff01'", null),
          RECORD.formatted(3, "'abcd'", "'deadbeef'"),
          RECORD.formatted(4, "'abcd'", "'AQ=='"),
          RECORD.formatted(5, "''", null));

      assertThat(reasons(engine)).isEmpty();
      assertThat(database.values(BODIES))
          .containsExactly("deadbeef", "00ff01", "abcd", "69b71d", "");
    }
  }

  @OnEachServer
  void aValueThatCouldBeEitherWaitsForARule(Server server) {
    try (TestDatabase database = server.newDatabase();
        Engine engine = engine(database, "");
        Engine told = engine(database, ", binary_text: base64")) {
      apply(engine, RECORD.formatted(1, "'abcd'", null), RECORD.formatted(2, "'AQ=='", null));
      assertThat(database.values(BODIES)).containsExactly("01");
      assertThat(reasons(engine)).singleElement().asString().contains("`binary_text: base64`");

      told.replay(RejectedFilter.ALL, new JsonLines(told.rules())::replay);
      assertThat(database.values(BODIES)).containsExactly("69b71d", "01");
    }
  }

  @Test
  void aValueThatContradictsTheRuleIsSetAside() {
    try (TestDatabase database = Server.POSTGRES.newDatabase();
        Engine engine = engine(database, ", binary_text: hex")) {
      apply(engine, RECORD.formatted(1, "'abcd'", null), RECORD.formatted(2, "'AQ=='", null));

      assertThat(database.values(BODIES)).containsExactly("abcd");
      assertThat(reasons(engine)).singleElement().asString().contains("body is not valid hex");
    }
  }

  private static Engine engine(TestDatabase database, String more) {
    byte[] yaml = ("tables: [{source: t, key: [id]" + more + "}]").getBytes(UTF_8);
    return new Engine(
        new JdbcDestination(Connector.of(database.url())),
        Rules.parse(yaml, "rules"),
        Secrecy.NONE);
  }

  private static void apply(Engine engine, String... records) {
    String json =
        String.join("", records).replace('\'', '"').replace("@", "__debezium.source.column.");
    engine.deliver(
        Deadline.NONE,
        sink ->
            new JsonLines(engine.rules())
                .decode(
                    new ByteArrayInputStream(json.getBytes(UTF_8)),
                    "t.jsonl",
                    SourceTable.of("", "t"),
                    sink));
  }

  private static List<String> reasons(Engine engine) {
    List<String> reasons = new ArrayList<>();
    engine.rejected(RejectedFilter.ALL, record -> reasons.add(record.rejection().message()));
    return reasons;
  }
}
