package io.tailrace.reports.analyze;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tailrace.model.Change;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.Column;
import io.tailrace.model.ColumnType;
import io.tailrace.model.Origin;
import io.tailrace.model.Position;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.reports.analyze.Analysis.ColumnSummary;
import io.tailrace.reports.analyze.Analysis.HotKey;
import io.tailrace.reports.analyze.Analysis.Period;
import io.tailrace.reports.analyze.Analysis.Suggestion;
import io.tailrace.reports.analyze.Analysis.TableSummary;
import io.tailrace.reports.analyze.Analysis.Transaction;
import io.tailrace.reports.html.Page;
import io.tailrace.rules.Rules;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AnalyzerTest {
  private static final Schema SCHEMA =
      new Schema(
          Stream.of("id", "balance", "last_seen", "shipped_at")
              .map(name -> new Column(name, ColumnType.UNTYPED))
              .toList(),
          List.of("id"));
  private static final Origin ORIGIN =
      new Origin() {
        @Override
        public String describe() {
          return "test";
        }

        @Override
        public RawRecord keep() {
          return new RawRecord("test", new byte[0]);
        }
      };

  private Analyzer analyzer = new Analyzer(Rules.NONE);
  private SourceTable table = SourceTable.of("app", "users");
  private long offset;
  private long second = 1;

  @Test
  void countsWhatUpdatesChange() {
    update(row("1", "5", "a", null), row("1", "5", "a", null));
    update(row("1", "5", "a", null), row("1", "6", Row.UNSENT, null));
    update(row("1", "6", "a", null), row("1", "7", "b", null));

    TableSummary users = analyzer.analysis().tables().get(0);

    assertThat(users.updatesCompared()).isEqualTo(3);
    assertThat(users.updatesChangingNothing()).isOne();
    assertThat(users.updatesChangingOneColumn()).isOne();
    assertThat(users.columns())
        .containsExactly(new ColumnSummary("balance", 2, 1), new ColumnSummary("last_seen", 1, 0));
    assertThat(analyzer.analysis().notes()).isEmpty();
  }

  @Test
  void comparesWithTheEarlierRowWhereOldValuesAreHidden() {
    update(null, row("1", "5", "a", null));
    update(row("1", Row.UNSENT, Row.UNSENT, Row.UNSENT), row("1", Row.UNSENT, "b", null));
    update(null, row("1", "5", "c", null));
    offset = 0;
    update(null, row("1", "5", "a", null));

    TableSummary users = analyzer.analysis().tables().get(0);

    assertThat(users.oldValuesHidden()).isEqualTo(4);
    assertThat(users.updatesCompared()).as("neither the first nor its repeat").isEqualTo(2);
    assertThat(users.columns()).containsExactly(new ColumnSummary("last_seen", 2, 2));
    assertThat(analyzer.analysis().notes().get(0)).contains("REPLICA IDENTITY FULL", "app.users");
    assertThat(analyzer.analysis().suggestions().get(0).needsOldValues()).isTrue();
  }

  @Test
  void suggestsKeepAlivesAndNeverData() {
    table = SourceTable.of("app", "odd: #name");
    for (int i = 0; i < 10; i++) {
      update(row("1", "5", "a", null), row("1", "5", "b", null));
      update(row("1", "5", "a", null), row("1", "6", "a", null));
      update(row("1", "5", "a", null), row("1", "5", "a", "today"));
    }

    Analysis analysis = analyzer.analysis();

    assertThat(analysis.suggestions())
        .containsExactly(new Suggestion("app.odd: #name", List.of("last_seen"), 10, 30, false));
    Page.Snippet yaml = (Page.Snippet) analysis.publication().page().sections().get(0);
    assertThat(rules(yaml.code()).forTable(table).ignoredUpdates()).containsExactly("last_seen");
  }

  @Test
  void doesNotSuggestARuleThatIsThere() {
    analyzer = new Analyzer(rules("tables: [{source: users, ignore_updates_to: [last_seen]}]"));
    update(row("1", "5", "a", null), row("1", "5", "b", null));
    update(row("1", "5", "b", null), row("1", "5", "c", null));

    assertThat(analyzer.analysis().suggestions()).isEmpty();
  }

  @Test
  void takesTheKeyFromTheRuleAndHidesItsMaskedPart() {
    analyzer =
        new Analyzer(
            rules("tables: [{source: users, key: [balance, last_seen], mask: {last_seen: hash}}]"));
    update(null, row("1", "5", "secret", null));
    update(null, row("2", "5", "secret", null));
    update(null, row("2", "5", "other secret", null));

    assertThat(analyzer.analysis().hotKeys())
        .containsExactly(new HotKey("app.users", "balance=5, last_seen=(hidden)", 2));
    assertThat(analyzer.analysis().publication().json()).doesNotContain("secret");
  }

  @Test
  void hidesAKeyThatAPatternExcludes() {
    analyzer = new Analyzer(rules("tables: [{source: users, exclude_columns: ['I*']}]"));
    update(null, row("secret", "5", "a", null));
    update(null, row("secret", "6", "a", null));

    assertThat(analyzer.analysis().hotKeys())
        .extracting(HotKey::key)
        .containsExactly("id=(hidden)");
  }

  @Test
  void keepsTablesOfDifferentServersApart() {
    for (String server : List.of("east", "west")) {
      table = new SourceTable(server, "", "app", "users");
      update(null, row("1", "5", "a", null));
    }

    assertThat(analyzer.analysis().tables())
        .extracting(TableSummary::table)
        .containsExactly("east.app.users", "west.app.users");
    assertThat(analyzer.analysis().hotKeys()).isEmpty();
  }

  @Test
  void findsTheHotKeyAndTheLargeTransactionAmongMoreThanItCanHold() {
    for (int i = 0; i < 50; i++) {
      update(null, row("early " + i, "5", "a", null));
    }
    for (int i = 0; i < 120_000; i++) {
      second++;
      update(null, row(i % 100 == 0 ? "hot" : "cold " + i, "5", "a", null));
    }

    Analysis analysis = analyzer.analysis();

    assertThat(analysis.hotKeys())
        .extracting(HotKey::key, HotKey::changes)
        .containsExactly(tuple("id=hot", 1200L));
    assertThat(analysis.notes()).anyMatch(note -> note.contains("up to 2 too low"));
    assertThat(analysis.largestTransactions())
        .extracting(Transaction::changes)
        .containsExactly(50L);
    assertThat(analysis.timeline()).hasSizeBetween(2, 60);
    assertThat(analysis.timeline().stream().mapToLong(Period::changes).sum()).isEqualTo(120_050);
  }

  private void update(Row before, Row after) {
    Position position = new Position(null, second * 1_000_000, 1, ++offset, Position.UNKNOWN, 0);
    analyzer.accept(new Change.Upsert(ORIGIN, table, position, Operation.UPDATE, after, before));
  }

  private static Row row(Object... values) {
    return new Row(SCHEMA, values);
  }

  private static Rules rules(String yaml) {
    return Rules.parse(yaml.getBytes(UTF_8), "rules");
  }
}
