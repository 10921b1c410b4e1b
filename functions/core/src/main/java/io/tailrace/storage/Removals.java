package io.tailrace.storage;

import io.tailrace.model.ColumnType;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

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
  public void reached(@Nullable Object[] key, List<ColumnType> types) {
    keyTypes = types.toString();
    lastKey =
        IntStream.range(0, key.length)
            .mapToObj(i -> ValueText.of(Objects.requireNonNull(key[i]), types.get(i)))
            .toList();
  }

  /** The row key to go on after, or null to start again, as a key of another type sorts anew. */
  public @Nullable Object @Nullable [] lastKey(List<ColumnType> types) {
    return lastKey.isEmpty() || !keyTypes.equals(types.toString())
        ? null
        : IntStream.range(0, types.size())
            .mapToObj(i -> ValueParser.parse(lastKey.get(i), types.get(i)))
            .toArray();
  }

  /** The source's key columns if some key has been erased, or else none. */
  public List<String> erasedBy() {
    return erasedBy;
  }

  public void erased(List<String> keyColumns) {
    erasedBy = List.copyOf(keyColumns);
  }

  void write(BinaryCodec.Out out) {
    out.list(unfinished, t -> out.number(t.source()).position(t.position()));
    out.text(keyTypes).list(lastKey, out::text).list(erasedBy, out::text);
  }

  static Removals read(BinaryCodec.In in) {
    Removals removals = new Removals();
    removals.unfinished = in.list(() -> new Truncation(in.count(), in.position()));
    removals.keyTypes = in.text();
    removals.lastKey = in.list(in::text);
    removals.erasedBy = in.list(in::text);
    return removals;
  }
}
