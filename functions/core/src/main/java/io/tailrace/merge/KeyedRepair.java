package io.tailrace.merge;

import io.tailrace.model.OwnColumn;
import io.tailrace.model.Position;
import io.tailrace.rules.TableRule.Mode;
import io.tailrace.schema.Edit;
import io.tailrace.storage.BinaryCodec;
import io.tailrace.storage.MarkerKind;
import io.tailrace.storage.RowImage;
import io.tailrace.storage.RowVersion;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Puts rows from the source into a keyed table. Each keeps the position that its key had. */
record KeyedRepair(TableStore store, RowStates states) {
  void write(List<Edit> edits) {
    states.load(edits.stream().map(Edit::rowKey).toList());
    List<RowImage> deletes = new ArrayList<>();
    List<RowImage> updates = new ArrayList<>();
    List<RowImage> inserts = new ArrayList<>();
    Map<String, byte[]> markers = new LinkedHashMap<>();
    for (Edit edit : edits) {
      RowState state = states.of(edit.rowKey());
      RowImage stored = state.row();
      Position kept = stored == null ? state.deletion() : stored.version().position();
      if (edit.after() != null) {
        // The new version forgets which values were missing or came from older changes.
        RowImage row = new RowImage(edit.after(), new RowVersion(edit.source(), kept));
        (stored == null ? inserts : updates).add(row);
      } else if (stored != null && store.table().mode() == Mode.SOFT_DELETE) {
        stored.cells()[store.layout().place(OwnColumn.DELETED)] = true;
        updates.add(stored);
      } else if (stored != null) {
        deletes.add(stored);
        markers.put(edit.rowKey().text(), new BinaryCodec.Out().position(kept).bytes());
      }
    }
    store.delete(deletes);
    store.putMarkers(MarkerKind.DELETE, markers);
    store.upsert(updates);
    store.insert(inserts);
  }
}
