package io.tailrace.lambda;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.engine.Report;
import io.tailrace.model.Outcome;
import java.util.List;
import org.junit.jupiter.api.Test;

class WarmUpTest {
  /** A record that is set aside or stale would leave the code that writes it uncompiled. */
  @Test
  void everyPassAppliesAllItsChangesToTablesOfItsOwn() {
    List<byte[]> events = MadeUpEvents.all();

    Report first = WarmUp.pass(events);
    Report second = WarmUp.pass(events);

    assertThat(first.rejections()).isEmpty();
    assertThat(first.records(Outcome.APPLIED))
        .isGreaterThan(10_000)
        .isEqualTo(first.records() - first.records(Outcome.HOUSEKEEPING));
    assertThat(first.tables()).hasSize(4);
    assertThat(second.records(Outcome.APPLIED)).isEqualTo(first.records(Outcome.APPLIED));
    assertThat(second.schemaChanges()).isNotEmpty().isEqualTo(first.schemaChanges());
  }
}
