package io.tailrace.rules;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.config.InvalidSetting;
import io.tailrace.model.ColumnType;
import io.tailrace.model.SourceTable;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RulesTest {
  private static final String RULES =
      """
      tables:
        - source: shop.orders
          key: [id]
          columns: {id: bigint, total: "decimal(12,2)"}

        - source: east.shop.*
          exclude: true
      """;

  private static Rules parse(String yaml) {
    return Rules.parse(yaml.getBytes(UTF_8), "rules.yaml");
  }

  @Test
  void theFirstMatchWins() {
    Rules rules = parse(RULES);
    TableRule orders = rules.forTable(new SourceTable("east", "", "shop", "orders"));
    assertThat(orders.key()).isEqualTo(List.of("id"));
    assertThat(orders.columns())
        .containsExactly(
            Map.entry("id", ColumnType.INT64), Map.entry("total", ColumnType.decimal(12, 2)));
    assertThat(rules.forTable(new SourceTable("east", "", "shop", "items")).excluded()).isTrue();
    assertThat(rules.forTable(new SourceTable("west", "", "shop", "items")))
        .isSameAs(TableRule.NONE);
  }

  @Test
  void aFileSavedOnWindowsReadsTheSame() {
    String windows = RULES.replace("\n", "\r\n");
    assertThat(parse("\uFEFF" + windows)).isEqualTo(parse(RULES));
    assertThat(Rules.parse(windows.getBytes(UTF_16), "rules.yaml")).isEqualTo(parse(RULES));
    assertThat(parse("# nothing yet\n")).isEqualTo(Rules.NONE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "destinaton: x | unknown key `destinaton`",
        "mode: mirrored | `mirrored` is not one of [mirror, soft_delete, change_log, history]",
        "columns: {a: money4} | `money4` is not a known type",
        "exclude_columns: ssn, pin | put a list in brackets, as in [ssn, pin]",
        "destination: null | expected a name",
        "source: b | `source` is given twice",
        "origin: x | `origin` needs a `destination`",
        "destination: {table} | Put it in quotes",
        "destination: *x | put a value that starts with * in quotes"
      })
  void aMistakeNamesItsLine(String line, String complaint) {
    assertThatThrownBy(() -> parse("tables:\n  - source: a\n    " + line))
        .isInstanceOf(InvalidSetting.class)
        .hasMessageStartingWith("rules.yaml, line 3: ")
        .hasMessageContaining(complaint);
  }

  @Test
  void endlessNestingIsRefused() {
    assertThatThrownBy(() -> parse("[".repeat(100_000))).isInstanceOf(InvalidSetting.class);
  }
}
