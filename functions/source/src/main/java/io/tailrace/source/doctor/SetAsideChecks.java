package io.tailrace.source.doctor;

import io.tailrace.decode.read.KeptOrigin;
import io.tailrace.engine.Engine;
import io.tailrace.model.Change;
import io.tailrace.model.Origin;
import io.tailrace.model.Position;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Refusal;
import io.tailrace.model.Rejection;
import io.tailrace.model.SourceSchemas;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Router;
import io.tailrace.rules.Rules;
import io.tailrace.source.Selection;
import io.tailrace.source.Source;
import io.tailrace.sql.audit.Finding;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes each table's columns the way that its records will go, to see what would be set aside. */
final class SetAsideChecks {
  /** No row is routed, so nothing is hashed with it. */
  private static final byte[] ANY_KEY = {0};

  private static final Origin ORIGIN =
      new KeptOrigin("a record", new RawRecord("doctor", new byte[0]));

  private SetAsideChecks() {}

  /** Without an engine, only the rules are tried. */
  static List<Finding> run(List<Selection> tables, Rules rules, @Nullable Engine engine) {
    Router router = new Router(rules, ANY_KEY);
    SourceSchemas known =
        name ->
            tables.stream().filter(t -> t.table().mayBe(name)).map(Selection::schema).findFirst();
    List<Finding> findings = new ArrayList<>();
    for (Selection table : tables) {
      Change definition =
          new Change.Definition(ORIGIN, withServer(table.table()), Position.NONE, table.schema());
      try {
        // To the table itself, its columns must look new, as they will in its first record.
        router.checkMasks(
            definition,
            name -> name.mayBe(table.table()) ? SourceSchemas.NONE.find(name) : known.find(name));
        router.route(definition, new ArrayList<>());
      } catch (Refusal refusal) {
        findings.add(setAside("rule", definition, refusal.of(definition)));
        continue;
      }
      if (engine != null) {
        engine
            .dryRun(sink -> sink.accept(definition))
            .rejections()
            .forEach(rejection -> findings.add(setAside("destination", definition, rejection)));
      }
    }
    return findings;
  }

  /** Only files' tables lack a server, and their names are doubted more than a connector's. */
  private static SourceTable withServer(SourceTable table) {
    return table.server().isEmpty() ? Source.renamed(table, "connector") : table;
  }

  /** A rejection says where, why and then what to do. There is nothing to replay yet. */
  private static Finding setAside(String check, Change definition, Rejection rejection) {
    String[] parts =
        rejection
            .message()
            .replaceFirst("^Cannot .*?: ", "")
            .replaceFirst("[,.] [Tt]hen run `tailrace replay`", "")
            .split("(?<=\\.) ", 2);
    return Finding.error(
        check,
        definition.table(),
        "Its records would be set aside: " + parts[0],
        parts.length > 1 ? parts[1] : "Correct its rule, or its table in the destination.");
  }
}
