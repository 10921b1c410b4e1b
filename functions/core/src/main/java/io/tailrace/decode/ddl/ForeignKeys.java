package io.tailrace.decode.ddl;

import io.tailrace.model.Cascade;
import io.tailrace.model.SourceTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the foreign keys that change rows by themselves. It goes by the text, so that a clause that
 * the parser does not know hides none of them.
 */
final class ForeignKeys {
  private static final Pattern KEY =
      Pattern.compile(
          ("(?is)%s|(?:\\bconstraint\\s*(?<name>%s)\\s*foreign\\s+key[^)]*+\\)\\s*)?"
                  + "\\breferences\\b\\s*%s\\s*(?:\\((?<columns>[^)]*+)\\))?(?:\\s*match\\s+\\w+)?"
                  + "(?:\\s*on\\s+(?:delete\\s+(?<delete>%4$s)|update\\s+(?<update>%4$s))){1,2}")
              .formatted(DdlText.QUOTED, DdlText.NAME, DdlText.TABLE, "(?:set\\s+|no\\s+)?\\w+"));

  private ForeignKeys() {}

  /** Those that a CREATE TABLE or ALTER TABLE without comments declares. */
  static List<Cascade> cascades(SourceTable child, String ddl) {
    List<Cascade> cascades = new ArrayList<>();
    for (Matcher key = KEY.matcher(ddl); key.find(); ) {
      boolean onDelete = changesRows(part(key, "delete"));
      boolean onUpdate = changesRows(part(key, "update"));
      if (onDelete || onUpdate) {
        List<String> columns =
            Arrays.stream(part(key, "columns").split(",", -1))
                .map(column -> DdlText.unquoted(column.strip()))
                .toList();
        cascades.add(
            new Cascade(
                child,
                DdlText.unquoted(part(key, "name")),
                DdlText.table(key, child),
                onDelete,
                onUpdate ? columns : List.of()));
      }
    }
    return cascades;
  }

  private static String part(Matcher key, String group) {
    String text = key.group(group);
    return text == null ? "" : text;
  }

  private static boolean changesRows(String action) {
    return action.matches("(?i)cascade|set\\s+null");
  }
}
