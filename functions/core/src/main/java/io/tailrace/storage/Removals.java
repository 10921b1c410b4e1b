package io.tailrace.storage;

import io.tailrace.model.ColumnType;
import java.util.ArrayList;
import java.util.List;

/** What a table's state remembers of removing rows: an unfinished truncate, and erased keys. */
public final class Removals {
  private List<Truncation> unfinished = new ArrayList<>();
  private String keyTypes = "";
  private List<String> lastKey = List.of();
  private List<String> erasedBy = List.of();

  /** The truncations that some stored rows have yet to be checked against. */
  public List<Truncation> unfinished() {
    return List.copyOf(unfinished);
  }

  public boolean isTruncating() {
    return !unfinished.isEmpty();
  }

  public void begin(List<Truncation> truncations) {
    unfinished.addAll(truncations);
    lastKey = List.of();
  }

  public void finish() {
    unfinished.clear();
    lastKey = List.of();
  }

  /** Notes the row key up to which the rows have been checked. */
  public void reached(List<String> cursor, List<ColumnType> types) {
    keyTypes = types.toString();
    lastKey = cursor;
  }

  /** Where to go on. A key of another type sorts anew, so that starts again. */
  public List<String> cursor(List<ColumnType> types) {
    return keyTypes.equals(types.toString()) ? lastKey : List.of();
  }

  /** The source's key columns if some key has been erased, or else none. */
  public List<String> erasedBy() {
    return erasedBy;
  }

  public void erased(List<String> keyColumns) {
    erasedBy = List.copyOf(keyColumns);
  }

  void write(BinaryCodec.Out out) {
    out.list(unfinished, truncation -> truncation.write(out));
    out.text(keyTypes).list(lastKey, out::text).list(erasedBy, out::text);
  }

  static Removals read(BinaryCodec.In in) {
    Removals removals = new Removals();
    removals.unfinished = in.list(() -> Truncation.read(in));
    removals.keyTypes = in.text();
    removals.lastKey = in.list(in::text);
    removals.erasedBy = in.list(in::text);
    return removals;
  }
}
