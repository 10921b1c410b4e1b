package io.tailrace.engine;

import java.util.Optional;
import java.util.stream.Stream;

/**
 * Keeps set-aside records that hold masked or excluded values, which must not reach the destination
 * database. Its methods throw when the store cannot be reached.
 */
public interface Vault {
  /** Keeps nothing, for a dry run. */
  Vault NOWHERE =
      new Vault() {
        @Override
        public String put(String id, byte[] content) {
          return "the vault";
        }

        @Override
        public Optional<byte[]> get(String id) {
          return Optional.empty();
        }

        @Override
        public Stream<String> ids() {
          return Stream.empty();
        }

        @Override
        public void remove(String id) {}
      };

  /** Stores the content, replacing any under the same id, and says where it is. */
  String put(String id, byte[] content);

  Optional<byte[]> get(String id);

  /** The ids of all that it keeps. The stream must be closed. */
  Stream<String> ids();

  void remove(String id);
}
