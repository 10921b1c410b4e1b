package io.tailrace.lambda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tailrace.model.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HandlerOutputTest {
  @Test
  void aFailureLosesItsPasswordAndKeepsItsCause() {
    IOException cause = new IOException("No secret is named u:hunter2@db or a\u001b[2J");
    StringWriter trace = new StringWriter();
    thrownFor(new IllegalStateException("Cannot start", cause))
        .printStackTrace(new PrintWriter(trace));

    assertThat(trace.toString())
        .contains("Cannot start", "No secret is named u:***@db")
        .doesNotContain("hunter2", "\u001b");
  }

  @Test
  void aHarmlessFailureIsThrownAsItIs() {
    RuntimeException failure = new IllegalStateException("Poll it as orders:changed@Europe/Oslo.");

    assertThat(thrownFor(failure)).isSameAs(failure);
  }

  @Test
  void aLineOfMetricsStaysJson() {
    String line = Json.MAPPER.writeValueAsString(Map.of("why", "a\u009b \"b\" password=hunter2"));

    assertThat(HandlerOutput.safeLine(line)).doesNotContain("\u009b");
    assertThat(Json.MAPPER.readTree(HandlerOutput.safeLine(line)).path("why").asString())
        .isEqualTo("a\u009b \"b\" password=***");
  }

  private static Throwable thrownFor(RuntimeException failure) {
    return catchThrowable(
        () ->
            HandlerOutput.guard(
                () -> {
                  throw failure;
                }));
  }
}
