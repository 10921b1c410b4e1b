package io.tailrace.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class VerifiedGzipTest {
  @Test
  void onlyMembersThatMatchTheirChecksumsGetOut() throws IOException {
    ByteArrayOutputStream members = new ByteArrayOutputStream();
    for (String text : new String[] {"first ", "", "second", "damaged".repeat(100_000)}) {
      try (OutputStream member = new GZIPOutputStream(members)) {
        member.write(text.getBytes(UTF_8));
      }
    }
    byte[] bytes = members.toByteArray();
    bytes[bytes.length - 8] ^= 1;
    ByteArrayOutputStream read = new ByteArrayOutputStream();
    try (InputStream unpacked = new VerifiedGzip("the pipe", new ByteArrayInputStream(bytes))) {
      assertThatThrownBy(() -> unpacked.transferTo(read))
          .isInstanceOf(UnreadableInput.class)
          .hasMessageContaining("the pipe");
    }
    assertThat(read.toString(UTF_8)).isEqualTo("first second");
  }
}
