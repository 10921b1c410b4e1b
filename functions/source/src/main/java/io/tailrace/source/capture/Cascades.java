package io.tailrace.source.capture;

import io.tailrace.model.ChangeSink;
import io.tailrace.model.Gap;
import io.tailrace.model.Row;
import io.tailrace.model.SourceTable;
import io.tailrace.source.capture.dialect.CaptureDialect.SilentCascade;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Marks the captured tables that a change may have reached through a cascade without triggers. */
final class Cascades {
  private final List<SilentCascade> keys;
  private final Collection<SourceTable> captured;
  private final ChangeSink sink;
  private final Set<String> reached = new HashSet<>();

  Cascades(List<SilentCascade> keys, Collection<SourceTable> captured, ChangeSink sink) {
    this.keys = keys;
    this.captured = captured;
    this.sink = sink;
  }

  void follow(SourceTable table, @Nullable Row before, @Nullable Row after) {
    if (before == null || keys.isEmpty()) {
      return;
    }
    String parent = table.toString();
    for (SilentCascade key : keys) {
      String column = key.parentColumn();
      if (key.parent().equals(parent)
          && (after == null
              ? key.onDelete()
              : key.onUpdate() && !Objects.deepEquals(before.value(column), after.value(column)))) {
        reach(key);
      }
    }
  }

  private void reach(SilentCascade key) {
    if (!reached.add(key.child())) {
      return;
    }
    String detail = "A change to %s may have cascaded here, which fires no trigger.";
    Gap gap = new Gap(Gap.Kind.ROWS_REMOVED, key.parent(), detail.formatted(key.parent()));
    captured.stream()
        .filter(table -> table.toString().equals(key.child()))
        .forEach(table -> sink.openGap(table, gap));
    keys.stream().filter(next -> next.parent().equals(key.child())).forEach(this::reach);
  }
}
