package io.tailrace.engine;

import io.tailrace.config.InvalidSetting;
import io.tailrace.rules.Rules;
import org.jspecify.annotations.Nullable;

/**
 * What rules that hide values need.
 *
 * @param hashKey the key of {@code mask: hash}
 */
public record Secrecy(byte @Nullable [] hashKey, @Nullable Vault vault) {
  public static final Secrecy NONE = new Secrecy(null, null);

  /**
   * Makes sure that a set-aside record with hidden values has somewhere to go.
   *
   * @throws InvalidSetting if the rules hide values or exclude tables, and there is no vault
   */
  public Secrecy checkedFor(Rules rules) {
    if (vault == null && rules.hidesAnything()) {
      throw noVault();
    }
    return this;
  }

  static InvalidSetting noVault() {
    return new InvalidSetting(
        "The rules keep some values out of the destination, so set-aside records need a vault. Set"
            + " TAILRACE_VAULT to a private s3:// prefix or folder.");
  }
}
