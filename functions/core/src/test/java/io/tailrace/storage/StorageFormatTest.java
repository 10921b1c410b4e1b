package io.tailrace.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.model.ChangeIdentity;
import io.tailrace.model.Digest;
import io.tailrace.model.Position;
import io.tailrace.model.Position.Grade;
import io.tailrace.model.Position.Log;
import io.tailrace.model.Position.Phase;
import io.tailrace.model.Position.Step;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Users' tables hold these bytes. Changing them takes a new format version and a migration. */
class StorageFormatTest {
  private static final Position POSITION =
      new Position(new Log(7, 1, 2, 300, 4, Grade.UNIQUE), 5, -1, 6, 8, 0);

  @Test
  void aRowsPositionKeepsItsBytes() {
    RowVersion version = new RowVersion(0, POSITION, 3, Map.of(2, ColumnVersion.MISSING));
    String stored =
        "01" + "01070102ac0204" + "05ffffffff0f0608" + "03" + "01" + "0000000000" + "0001" + "0102";
    assertThat(HexFormat.of().formatHex(version.encode())).isEqualTo(stored);
    assertThat(RowVersion.decode(HexFormat.of().parseHex(stored))).isEqualTo(version);
  }

  @Test
  void aPositionThatFormat1CannotHoldKeepsItsBytes() {
    Log log = new Log(7, 1, 2, 3, new Step(10, 11, 12), 4, Grade.RECOUNTED);
    Position position = new Position(log, 5, 1, 6, 8, 9, Phase.INCREMENTAL, 0, null);
    String stored = "2401" + "170a0b0c" + "0701020304" + "05010608";
    assertThat(HexFormat.of().formatHex(new BinaryCodec.Out().position(position).bytes()))
        .isEqualTo(stored);
    assertThat(new BinaryCodec.In(HexFormat.of().parseHex(stored)).position()).isEqualTo(position);
  }

  @Test
  void aFinerIdentityLeadsBackToFormat1s() {
    Position finer = POSITION.at(new Log(7, 1, 2, 300, 4, Grade.RECOUNTED), POSITION.log());
    String identity = ChangeIdentity.of(finer, new Digest().add("a").add(null));
    assertThat(identity)
        .isEqualTo("0000000000000002-000000000000012c-2getenvr0000006-df8573c55730b5c2");
    assertThat(ChangeIdentity.former(identity, POSITION))
        .isEqualTo(ChangeIdentity.of(POSITION, new Digest().add("a").add(null)));
  }

  @Test
  void aChangesIdentityKeepsItsText() {
    // The digest is the start of SHA-256("1:a-1:5").
    assertThat(ChangeIdentity.of(POSITION, new Digest().add("a").add(null)))
        .isEqualTo("0000000000000002-000000000000012c-0000000004-df8573c55730b5c2");
  }
}
