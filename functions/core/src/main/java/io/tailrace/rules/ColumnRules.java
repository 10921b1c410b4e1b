package io.tailrace.rules;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What happens to a table's columns, by their source names.
 *
 * @param included the only columns to keep beside the key, or null to keep all
 * @param unmasked the columns that are known not to be a hidden one under another name
 */
public record ColumnRules(
    @Nullable List<String> included,
    List<String> excluded,
    Map<String, String> renames,
    Map<String, Mask> masks,
    List<String> unmasked,
    Map<String, Fallback> unstorable,
    Encodings encodings) {

  public static final ColumnRules NONE =
      new ColumnRules(null, List.of(), Map.of(), Map.of(), List.of(), Map.of(), Encodings.NONE);

  /** What is stored in place of a secret value. */
  public enum Mask {
    REDACT,
    NULL,
    HASH
  }

  /** What is stored in place of a value that the destination cannot hold. */
  public enum Fallback {
    NEAREST,
    NULL
  }

  /** Whether some values must stay out of the destination. */
  public boolean hidesValues() {
    return included != null || !excluded.isEmpty() || !masks.isEmpty();
  }

  public boolean includes(String column) {
    return included == null || included.stream().anyMatch(name -> HiddenName.covers(name, column));
  }

  public boolean excludes(String column) {
    return excluded.stream().anyMatch(name -> hides(name, column));
  }

  public @Nullable Mask maskOf(String column) {
    return masks.entrySet().stream()
        .filter(mask -> hides(mask.getKey(), column))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(null);
  }

  /** These rules, hiding what others do too. Where both mask a name, these say how. */
  ColumnRules alsoHiding(ColumnRules others) {
    Map<String, Mask> allMasks = new LinkedHashMap<>(masks);
    others.masks.forEach(allMasks::putIfAbsent);
    List<String> kept =
        others.included == null
            ? included
            : Stream.concat(
                    Stream.ofNullable(included).flatMap(List::stream).filter(others::includes),
                    others.included.stream().filter(this::includes))
                .distinct()
                .toList();
    List<String> leftOut =
        Stream.concat(excluded.stream(), others.excluded.stream()).distinct().toList();
    return new ColumnRules(kept, leftOut, renames, allMasks, unmasked, unstorable, encodings);
  }

  /** The name that the rule gives a source column. */
  String renamed(String column) {
    return renames.getOrDefault(column, column);
  }

  /** What the rule stores in place of a value of this column that does not fit, if anything. */
  public @Nullable Fallback fallback(String column) {
    return unstorable.getOrDefault(column, unstorable.get("*"));
  }

  /** The names of exclusions and masks that fit none of these columns. */
  public List<String> hiddenNamesNotIn(List<String> columns) {
    return hiddenNames().stream()
        .filter(name -> columns.stream().noneMatch(c -> reaches(name, c)))
        .map(HiddenName::text)
        .toList();
  }

  /** The names of columns to keep that fit none of these. */
  public List<String> includedNamesNotIn(List<String> columns) {
    return Stream.ofNullable(included)
        .flatMap(List::stream)
        .filter(name -> columns.stream().noneMatch(column -> HiddenName.covers(name, column)))
        .toList();
  }

  /** The exclusions and then the masks, which is their order of precedence. */
  List<HiddenName> hiddenNames() {
    return Stream.concat(excluded.stream(), masks.keySet().stream()).map(HiddenName::new).toList();
  }

  /** Whether some or all of the column's value stays out of the destination. */
  boolean conceals(String column) {
    return !includes(column) || hiddenNames().stream().anyMatch(name -> reaches(name, column));
  }

  /** Whether the name hides the column, or something inside it. */
  boolean reaches(HiddenName name, String column) {
    return hides(name.text(), column) || name.leadsInto(column);
  }

  boolean isUnmasked(String column) {
    return unmasked.stream().anyMatch(name -> HiddenName.covers(name, column));
  }

  /** A column that is renamed to a hidden name is hidden too. */
  boolean hides(String name, String column) {
    String renamed = renames.get(column);
    return HiddenName.covers(name, column) || (renamed != null && HiddenName.covers(name, renamed));
  }
}
