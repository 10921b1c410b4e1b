package io.tailrace.storage;

import io.tailrace.model.SourceTable;
import io.tailrace.schema.Table;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What repairs have left in one table's state, by the place of each source among the table's.
 *
 * @param repairs the id of the repair that began last. Only that one may clear the mark.
 */
public record Floors(Map<Integer, Floor> bySource, Map<Integer, Long> repairs) {

  public static final Floors NONE = new Floors(Map.of(), Map.of());

  /** A repair that brings no floor leaves the earlier one. */
  public Floors begun(int source, long repair, @Nullable Floor floor) {
    Map<Integer, Floor> floors = new TreeMap<>(bySource);
    Map<Integer, Long> ids = new TreeMap<>(repairs);
    if (floor != null) {
      floors.put(source, floor);
    }
    ids.put(source, repair);
    return new Floors(floors, ids);
  }

  public @Nullable Floor of(Table table, SourceTable source) {
    return bySource.isEmpty() ? null : bySource.get(table.indexOf(source));
  }

  void write(BinaryCodec.Out out) {
    out.list(bySource.entrySet(), entry -> entry.getValue().write(out.number(entry.getKey())));
    out.list(repairs.entrySet(), entry -> out.number(entry.getKey()).number(entry.getValue()));
  }

  static Floors read(BinaryCodec.In in) {
    Floors floors = new Floors(new TreeMap<>(), new TreeMap<>());
    for (int left = in.count(); left > 0; left--) {
      floors.bySource.put(in.count(), Floor.read(in));
    }
    for (int left = in.count(); left > 0; left--) {
      floors.repairs.put(in.count(), in.number());
    }
    return floors;
  }
}
