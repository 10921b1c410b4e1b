package io.tailrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.decode.file.DataFile;
import io.tailrace.decode.file.FileDecoder;
import io.tailrace.engine.Deadline;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.model.DecodeContext;
import io.tailrace.rules.Rules;
import io.tailrace.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A MongoDB update without its document waits for the rest of its file to explain it. */
class HeldRecordsTest {
  private static final int RECORDS = 300;

  private DataFile file;

  @BeforeEach
  void writeFile(@TempDir Path folder) throws IOException {
    Path path = folder.resolve("documents.json");
    Files.write(path, IntStream.range(0, RECORDS).mapToObj(HeldRecordsTest::record).toList());
    file = DataFile.of(path);
  }

  private static String record(int id) {
    String change = id == 0 ? "'op':'u','after':null,'before'" : "'op':'c','after'";
    return ("{%s:{'_id':%d},'source':{'connector':'mongodb','name':'m','db':'d',"
            + "'collection':'c','ts_ms':5000,'ord':%d}}")
        .formatted(change, id, id + 1)
        .replace('\'', '"');
  }

  @Test
  void itIsSetAsideAlthoughTheRunIsKilledAfterACommit() {
    try (Copy copy = new Copy(Server.POSTGRES)) {
      Predicate<DecodeContext> killed =
          sink -> {
            sink.flush();
            throw new DeliveryFailed("killed");
          };
      assertThatThrownBy(() -> resume(copy, killed)).hasMessage("killed");

      resume(copy, sink -> false);

      assertThat(copy.rejected()).hasSize(1);
      assertThat(copy.rows("SELECT count(*) FROM c")).containsExactly("" + (RECORDS - 1));
    }
  }

  @Test
  void itDoesNotKeepShortRunsFromGoingOn() {
    try (Copy copy = new Copy(Server.POSTGRES)) {
      for (int run = 0; run < 3; run++) {
        resume(copy, sink -> true);
      }

      assertThat(copy.rejected()).hasSize(1);
      assertThat(copy.rows("SELECT count(*) FROM c")).containsExactly("" + (RECORDS - 1));
    }
  }

  private void resume(Copy copy, Predicate<DecodeContext> timeIsUp) {
    copy.engine()
        .deliver(
            Deadline.NONE,
            sink -> new FileDecoder(Rules.NONE).resume(file, () -> timeIsUp.test(sink), sink));
  }
}
