package io.tailrace.source.capture;

import io.tailrace.model.Gap;
import io.tailrace.model.Row;
import io.tailrace.model.Schema;
import io.tailrace.model.SourceTable;
import io.tailrace.model.ValueText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Marks a table when two of its rows held one key at once. It is for keys that only a rule names,
 * which the source does not enforce and the triggers cannot look up.
 */
final class SharedKeys {
  private static final int MOST_KEYS = 20_000;
  private static final Gap GAP =
      new Gap(
          Gap.Kind.UNKNOWN_KEY,
          "shared key",
          "Two rows held the rule's key at once, and it is not the source's primary key.");

  private record TableKey(SourceTable table, List<String> values) {}

  /** The row that was last written at a key, by the hash of its recorded image. */
  private record Holder(Schema schema, int image) {}

  private final Run run;
  private final Map<TableKey, Holder> holders = new LinkedHashMap<>();

  SharedKeys(Run run) {
    this.run = run;
  }

  void follow(RecordedChange change, @Nullable Row before, @Nullable Row after) {
    TableKey left = keyOf(change.table(), before);
    Holder holder = left == null ? null : holders.remove(left);
    if (holder != null
        && before != null
        && holder.schema().equals(before.schema())
        && holder.image() != Objects.hashCode(change.oldRow())) {
      run.sink().openGap(change.table(), GAP);
    }
    TableKey taken = keyOf(change.table(), after);
    if (taken != null && after != null) {
      holders.put(taken, new Holder(after.schema(), Objects.hashCode(change.newRow())));
      if (holders.size() > MOST_KEYS) {
        holders.remove(holders.keySet().iterator().next());
      }
    }
  }

  private @Nullable TableKey keyOf(SourceTable table, @Nullable Row row) {
    if (row == null || !Objects.requireNonNullElse(row.schema().key(), List.of()).isEmpty()) {
      return null;
    }
    List<String> values = new ArrayList<>();
    for (String column :
        Objects.requireNonNullElse(run.rules().forTable(table).key(), List.<String>of())) {
      Object value = row.value(column);
      if (value == null || !Row.isSent(value)) {
        return null;
      }
      values.add(ValueText.of(value));
    }
    return values.isEmpty() ? null : new TableKey(table, values);
  }
}
