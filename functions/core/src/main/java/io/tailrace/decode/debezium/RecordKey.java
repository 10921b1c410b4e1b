package io.tailrace.decode.debezium;

import io.tailrace.decode.connect.ConnectSchema;
import io.tailrace.decode.read.RowDraft;
import io.tailrace.json.Fields;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a record's key says about its row.
 *
 * @param columns as {@link io.tailrace.model.Schema#key} means them
 * @param values each in JSON, or as a {@link KeyEncoding.Value}
 */
record RecordKey(@Nullable List<String> columns, Fields values, ConnectSchema schema) {
  /** The record has no key. */
  static final RecordKey NONE = naming(List.of());

  /** The record has a key that names no column, so a rule or the table must. */
  static final RecordKey UNKNOWN = naming(null);

  static RecordKey naming(@Nullable List<String> columns) {
    return new RecordKey(columns, new Fields(), ConnectSchema.NONE);
  }

  static RecordKey of(String column, KeyEncoding.Value value) {
    return new RecordKey(List.of(column), new Fields().add(column, value), ConnectSchema.NONE);
  }

  /** Adds the key columns that a transform or a column filter has left out of the value. */
  void addMissing(Fields image, RowDraft draft) {
    for (String name : columns == null ? List.<String>of() : columns) {
      if (image.has(name) || !values.has(name)) {
        continue;
      }
      if (values.value(name) instanceof KeyEncoding.Value plain) {
        draft.add(name, plain.type(), plain.value());
      } else {
        schema.read(name, values.value(name), draft);
      }
    }
  }
}
