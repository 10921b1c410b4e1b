package io.tailrace.decode.dms;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import org.junit.jupiter.api.Test;

class OffsetWatchTest {
  /** A default method drops what it is given, so the compiler would not notice a missing one. */
  @Test
  void passesOnAllThatADecoderCanSay() {
    assertThat(OffsetWatch.class.getMethods()).noneMatch(Method::isDefault);
  }
}
