package io.tailrace.decode.registry;

import java.util.Optional;

/** Where the schemas that records name are fetched. */
public interface SchemaRegistry {
  SchemaRegistry NONE =
      new SchemaRegistry() {
        @Override
        public boolean serves(SchemaId id) {
          return false;
        }

        @Override
        public Optional<RegisteredSchema> find(SchemaId id) {
          return Optional.empty();
        }
      };

  /** Whether a registry is configured for this kind of id. */
  boolean serves(SchemaId id);

  /**
   * The schema, or nothing if the registry says that it lacks it or one of its references. Any
   * other failure is thrown, and fails the delivery, since the record itself may be sound.
   */
  Optional<RegisteredSchema> find(SchemaId id);
}
