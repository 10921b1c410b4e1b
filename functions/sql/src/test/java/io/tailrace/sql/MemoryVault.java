package io.tailrace.sql;

import io.tailrace.engine.DeliveryFailed;
import io.tailrace.engine.Vault;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** A vault that lasts as long as a test. */
public final class MemoryVault implements Vault {
  private final Map<String, byte[]> kept = new ConcurrentHashMap<>();

  private boolean readable = true;

  /** As the template's functions have it. */
  static MemoryVault writeOnly() {
    MemoryVault vault = new MemoryVault();
    vault.readable = false;
    return vault;
  }

  @Override
  public String put(String id, byte[] content) {
    kept.put(id, content);
    return "the vault";
  }

  @Override
  public Optional<byte[]> get(String id) {
    if (!readable) {
      throw new DeliveryFailed("Access Denied");
    }
    return Optional.ofNullable(kept.get(id));
  }

  @Override
  public Stream<String> ids() {
    return kept.keySet().stream();
  }

  @Override
  public void remove(String id) {
    kept.remove(id);
  }
}
