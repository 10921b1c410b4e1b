package io.tailrace.reports.analyze;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.model.Position;
import io.tailrace.model.Precedence;
import io.tailrace.model.Row;
import io.tailrace.model.ValueText;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the old values that a stream leaves out, by remembering the rows that changed last.
 * It keeps a fingerprint of each value, so wide values take no room.
 */
final class RecentRows {
  private static final int MOST_CELLS = 2_000_000;
  private static final int CELLS_OF_OVERHEAD = 10;

  /** A row's fingerprints before and after a change. */
  record Step(Row before, Row after) {}

  private record Version(Position position, Row fingerprints) {
    int cells() {
      return fingerprints.schema().columns().size() + CELLS_OF_OVERHEAD;
    }
  }

  private final Map<RowId, Version> rows = new LinkedHashMap<>();
  private int cells;

  static long fingerprint(Object value) {
    return MurmurHash3.hash128x64(ValueText.canonical(value).getBytes(UTF_8))[0];
  }

  /** Remembers a row. Returns null unless an older version of it was known. */
  @Nullable Step advance(RowId id, Position position, Row row) {
    Version known = rows.get(id);
    if (known != null && !Precedence.supersedes(position, known.position())) {
      return null;
    }
    forget(id);
    Version version = new Version(position, fingerprints(row, known));
    rows.put(id, version);
    cells += version.cells();
    for (Iterator<Version> oldest = rows.values().iterator(); cells > MOST_CELLS; oldest.remove()) {
      cells -= oldest.next().cells();
    }
    return known == null ? null : new Step(known.fingerprints(), version.fingerprints());
  }

  void forget(RowId id) {
    Version known = rows.remove(id);
    cells -= known == null ? 0 : known.cells();
  }

  private static Row fingerprints(Row row, @Nullable Version known) {
    @Nullable Object[] prints = new Object[row.schema().columns().size()];
    for (int i = 0; i < prints.length; i++) {
      Object value = row.value(i);
      if (Row.isSent(value)) {
        prints[i] = value == null ? null : (Object) fingerprint(value);
      } else {
        String column = row.schema().columns().get(i).name();
        prints[i] = known == null ? Row.UNSENT : known.fingerprints().value(column);
      }
    }
    return new Row(row.schema(), prints);
  }
}
