package io.tailrace.decode.dmsjson;

import io.tailrace.json.Fields;
import io.tailrace.rules.TableRule;
import java.util.List;

/**
 * A record's fields, split into its row and the old values that DMS's {@code
 * add-before-image-columns} adds to it.
 *
 * @param before the old values, under the names of their columns
 */
record ImageColumns(Fields row, Fields before) {
  private static final Fields NONE = new Fields();

  /** Unless a rule states the prefix, it counts only if some key column has a before image. */
  static ImageColumns split(Fields data, TableRule rule, List<String> key) {
    String prefix = rule.dms().beforeImagePrefixOrDefault();
    boolean stated = rule.dms().beforeImagePrefix() != null;
    if (prefix.isEmpty()
        || !hasPrefix(data, prefix)
        || !(stated || key.stream().anyMatch(name -> data.has(prefix + name)))) {
      return new ImageColumns(data, NONE);
    }
    Fields row = new Fields();
    Fields before = new Fields();
    for (int i = 0; i < data.size(); i++) {
      String name = data.name(i);
      String column = name.startsWith(prefix) ? name.substring(prefix.length()) : "";
      boolean isImage = !column.isEmpty() && (stated || data.has(column));
      if (isImage && data.value(i) != null) {
        before.add(column, data.value(i));
      }
      if (!isImage || rule.columns().containsKey(name)) {
        row.add(name, data.value(i));
      }
    }
    for (String name : key) {
      // DMS leaves out the old value of a key column that did not change.
      if (before.size() > 0 && !before.has(name)) {
        before.add(name, data.value(name));
      }
    }
    return new ImageColumns(row, before);
  }

  private static boolean hasPrefix(Fields data, String prefix) {
    for (int i = 0; i < data.size(); i++) {
      if (data.name(i).startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
