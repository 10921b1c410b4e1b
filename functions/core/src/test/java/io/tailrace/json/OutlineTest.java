package io.tailrace.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class OutlineTest {
  private static final int NAMES = 400;

  /** Some names are missing, some come twice, and many share a bucket. */
  @Test
  void objectsThatRepeatTheirNamesAnswerAsTheFirstDid() {
    Random random = new Random(1);
    Outline outline = new Outline();
    for (int round = 0; round < 50; round++) {
      Fields written = new Fields();
      for (long i = random.nextInt(NAMES); i > 0; i--) {
        written.add("n" + random.nextInt(NAMES), i);
      }
      byte[] json = JsonValues.write(written).getBytes(UTF_8);
      JsonValues.parse(json, 0, json.length, outline);
      Fields repeat = (Fields) JsonValues.parse(json, 0, json.length, outline);

      repeat.add("later", true);

      assertThat(repeat.value("later")).isEqualTo(true);
      for (int i = 0; i < NAMES; i++) {
        assertThat(repeat.value("n" + i)).isEqualTo(written.value("n" + i));
      }
    }
  }
}
