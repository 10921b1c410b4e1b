package io.tailrace.sql;

import io.tailrace.engine.Vault;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** A vault that lasts as long as a test. */
public final class MemoryVault implements Vault {
  private final Map<String, byte[]> kept = new ConcurrentHashMap<>();

  @Override
  public String put(String id, byte[] content) {
    kept.put(id, content);
    return "the vault";
  }

  @Override
  public Optional<byte[]> get(String id) {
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
