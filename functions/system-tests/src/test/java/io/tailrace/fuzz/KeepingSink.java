package io.tailrace.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.decode.json.JsonLines;
import io.tailrace.model.Change;
import io.tailrace.model.DecodeContext;
import io.tailrace.model.Origin;
import io.tailrace.model.Position;
import io.tailrace.model.Rejection;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import java.util.ArrayList;
import java.util.List;

/** Checks that whatever a decoder emits can be kept, and replays at the same position. */
final class KeepingSink implements DecodeContext {
  @Override
  public void accept(Change change) {
    List<Position> replayed = replay(change.origin());
    // A tombstone's key can depend on the records before it.
    if (!(change instanceof Change.Tombstone)) {
      assertThat(replayed).containsExactly(change.position());
    }
  }

  @Override
  public void reject(Origin origin, SourceTable table, Rejection rejection) {
    assertThat(rejection.message()).contains(origin.describe());
    replay(origin);
  }

  private static List<Position> replay(Origin origin) {
    List<Position> positions = new ArrayList<>();
    DecodeContext collector =
        new DecodeContext() {
          @Override
          public void accept(Change change) {
            positions.add(change.position());
          }

          @Override
          public void reject(Origin again, SourceTable table, Rejection rejection) {}
        };
    assertThat(new JsonLines(Rules.NONE).replay(origin.keep(), collector)).isTrue();
    return positions;
  }
}
