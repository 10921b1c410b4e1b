package io.tailrace.engine;

import io.tailrace.model.Change;
import io.tailrace.rules.Routed;
import io.tailrace.rules.Target;
import io.tailrace.schema.SchemaRequirement;

/** Changes of one kind and schema on their way into one table. */
record MappingKey(Target target, SchemaRequirement requirement) {
  static MappingKey of(Routed routed) {
    Change change = routed.change();
    SchemaRequirement requirement = SchemaRequirement.NOTHING;
    if (change instanceof Change.Upsert upsert) {
      requirement = new SchemaRequirement.Rows(upsert.row().schema());
    } else if (change instanceof Change.Delete delete) {
      requirement = new SchemaRequirement.Keys(delete.before().schema());
    } else if (change instanceof Change.Definition definition) {
      requirement = new SchemaRequirement.Rows(definition.schema());
    } else if (change instanceof Change.Truncate) {
      requirement = new SchemaRequirement.Source(routed.target().source());
    }
    return new MappingKey(routed.target(), requirement);
  }
}
