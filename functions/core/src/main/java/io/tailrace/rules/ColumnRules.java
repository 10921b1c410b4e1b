package io.tailrace.rules;

import java.util.List;
import java.util.Map;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;
import org.jspecify.annotations.Nullable;

/**
 * What happens to a table's columns, by their source names.
 *
 * @param included the only columns to keep beside the key, or null to keep all
 * @param binaryText null when the rule does not say
 */
public record ColumnRules(
    @Nullable List<String> included,
    List<String> excluded,
    Map<String, String> renames,
    Map<String, Mask> masks,
    Map<String, Fallback> unstorable,
    @Nullable BinaryText binaryText) {

  public static final ColumnRules NONE =
      new ColumnRules(null, List.of(), Map.of(), Map.of(), Map.of(), null);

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
    return included == null || included.stream().anyMatch(pattern -> names(pattern, column));
  }

  public boolean excludes(String column) {
    return excluded.stream().anyMatch(pattern -> names(pattern, column));
  }

  public @Nullable Mask maskOf(String column) {
    return masks.entrySet().stream()
        .filter(mask -> names(mask.getKey(), column))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(null);
  }

  /**
   * Letter case is ignored and a field covers those nested in it, so that no slip leaks a value.
   */
  private static boolean names(String pattern, String column) {
    return FilenameUtils.wildcardMatch(column, pattern, IOCase.INSENSITIVE)
        || FilenameUtils.wildcardMatch(column, pattern + ".*", IOCase.INSENSITIVE);
  }
}
