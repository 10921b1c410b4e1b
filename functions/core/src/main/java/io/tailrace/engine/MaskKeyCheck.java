package io.tailrace.engine;

import io.tailrace.config.InvalidSetting;
import io.tailrace.model.Checkpoints;
import io.tailrace.rules.Rules;
import java.util.Optional;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.jspecify.annotations.Nullable;

/** Ties a destination to one mask key, since under another each hashed row would come again. */
final class MaskKeyCheck {
  static final String CHECKPOINT = "mask-key";

  /** Null once it is known to be the destination's, and when nothing is hashed. */
  private @Nullable String fingerprint;

  MaskKeyCheck(Rules rules, byte @Nullable [] key) {
    if (rules.hashesValues() && key != null && key.length > 0) {
      fingerprint =
          new HmacUtils(HmacAlgorithms.HMAC_SHA_256, key)
              .hmacHex("Tailrace mask key fingerprint")
              .substring(0, 16);
    }
  }

  boolean isDue() {
    return fingerprint != null;
  }

  /**
   * Stores the key's fingerprint if the destination has none.
   *
   * @throws InvalidSetting if it has another
   */
  void run(Checkpoints checkpoints) {
    if (fingerprint == null) {
      return;
    }
    Optional<String> stored = checkpoints.read(CHECKPOINT);
    if (stored.isEmpty()) {
      checkpoints.write(CHECKPOINT, fingerprint);
    } else if (stored.get().equals(fingerprint)) {
      fingerprint = null;
    } else {
      throw new InvalidSetting(
          "This destination's values were hashed with another mask key, so new hashes would not"
              + " match them. Put the earlier key back in TAILRACE_MASK_SECRET or TAILRACE_MASK_KEY."
              + " To change the key, drop the tables that have hashed columns, run `DELETE FROM"
              + " tailrace_checkpoints WHERE name = '"
              + CHECKPOINT
              + "'`, and load those tables again.");
    }
  }
}
