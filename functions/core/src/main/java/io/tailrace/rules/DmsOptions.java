package io.tailrace.rules;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How files are written: the {@code dms} section of a rule, or the settings of a DMS endpoint. What
 * is null is not stated, and is then recognised from the file or takes DMS's default.
 *
 * @param unsentValue marks a value that the source's log did not hold
 * @param folder the folder above {@code <schema>/<table>}
 * @param timeZone the zone of the times in file names
 * @param timestampColumn empty when the files are known to have none
 * @param beforeImagePrefix starts the names of the before-image columns
 * @param mergeFolders whether the files of a table are one source, whatever folder they lie in
 * @param otherColumns the column lists of headerless files from before or after a schema change
 */
public record DmsOptions(
    @Nullable String delimiter,
    @Nullable Boolean quotes,
    @Nullable String nullValue,
    @Nullable String unsentValue,
    @Nullable String folder,
    @Nullable ZoneId timeZone,
    @Nullable Boolean header,
    @Nullable Boolean opInLoad,
    @Nullable Boolean opInChanges,
    @Nullable String timestampColumn,
    @Nullable String sequenceColumn,
    @Nullable String beforeImagePrefix,
    @Nullable Boolean mergeFolders,
    List<List<String>> otherColumns) {

  public static final DmsOptions NONE =
      new DmsOptions(
          null, null, null, null, null, null, null, null, null, null, null, null, null, List.of());

  /** These options, with another's where these are silent. */
  public DmsOptions or(DmsOptions other) {
    return new DmsOptions(
        either(delimiter, other.delimiter),
        either(quotes, other.quotes),
        either(nullValue, other.nullValue),
        either(unsentValue, other.unsentValue),
        either(folder, other.folder),
        either(timeZone, other.timeZone),
        either(header, other.header),
        either(opInLoad, other.opInLoad),
        either(opInChanges, other.opInChanges),
        either(timestampColumn, other.timestampColumn),
        either(sequenceColumn, other.sequenceColumn),
        either(beforeImagePrefix, other.beforeImagePrefix),
        either(mergeFolders, other.mergeFolders),
        otherColumns.isEmpty() ? other.otherColumns : otherColumns);
  }

  /** The stated prefix of before-image columns, or the one that DMS uses by default. */
  public String beforeImagePrefixOrDefault() {
    return beforeImagePrefix == null ? "BI_" : beforeImagePrefix;
  }

  static DmsOptions read(YamlNode section) {
    section.allowKeys(
        "delimiter",
        "quotes",
        "null_value",
        "unsent_value",
        "folder",
        "time_zone",
        "header",
        "op_in_load",
        "op_in_changes",
        "timestamp_column",
        "sequence_column",
        "before_image_prefix",
        "merge_folders",
        "other_columns");
    return new DmsOptions(
        option(section, "delimiter", DmsOptions::delimiter),
        option(section, "quotes", YamlNode::flag),
        option(section, "null_value", YamlNode::text),
        option(section, "unsent_value", YamlNode::text),
        option(section, "folder", YamlNode::text),
        option(section, "time_zone", DmsOptions::zone),
        option(section, "header", YamlNode::flag),
        option(section, "op_in_load", YamlNode::flag),
        option(section, "op_in_changes", YamlNode::flag),
        option(section, "timestamp_column", YamlNode::text),
        option(section, "sequence_column", YamlNode::text),
        option(section, "before_image_prefix", YamlNode::text),
        option(section, "merge_folders", YamlNode::flag),
        section.find("other_columns").stream()
            .flatMap(lists -> lists.items().stream())
            .map(DmsOptions::columnList)
            .toList());
  }

  private static <T> @Nullable T option(YamlNode section, String key, Function<YamlNode, T> read) {
    return section.find(key).map(read).orElse(null);
  }

  private static <T> @Nullable T either(@Nullable T first, @Nullable T second) {
    return first != null ? first : second;
  }

  private static String delimiter(YamlNode node) {
    if (!node.text().matches("[^\"\r\n]+")) {
      throw node.error("expected a delimiter such as \";\" or \"\\t\", with no quote or new line.");
    }
    return node.text().replace("\\t", "\t");
  }

  private static ZoneId zone(YamlNode node) {
    try {
      return ZoneId.of(node.text());
    } catch (DateTimeException e) {
      throw node.error("expected a time zone such as Europe/Paris.");
    }
  }

  private static List<String> columnList(YamlNode node) {
    List<String> names = node.texts();
    if (!node.isList() || names.stream().distinct().count() < names.size()) {
      throw node.error("expected lists of distinct names here, such as [[id, note]].");
    }
    return names;
  }
}
