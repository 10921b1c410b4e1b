package io.tailrace.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * A column's type as MySQL's DDL declares it.
 *
 * @param length 0 when it is not declared
 * @param labels the values of an enum or a set
 * @param inputs the columns that a generated column reads
 */
public record SourceType(
    String name,
    long length,
    long scale,
    boolean optional,
    String charset,
    List<String> labels,
    List<String> inputs) {
  /** Ends the name if the server numbers the column's values. */
  public static final String NUMBERED = " AUTO_INCREMENT";

  private static final List<String> INTEGERS =
      List.of("TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT");
  private static final List<String> TEXTS = List.of("TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT");
  private static final List<String> BLOBS = List.of("TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB");
  private static final long LONGEST_VARCHAR_IN_TEXT = 16_383;

  /** The name without attributes such as UNSIGNED, and in one spelling. */
  public String base() {
    String first = name.split(" ", -1)[0];
    return switch (first) {
      case "INTEGER" -> "INT";
      case "NUMERIC", "DEC" -> "DECIMAL";
      case "BOOL" -> "BOOLEAN";
      default -> first;
    };
  }

  public boolean isUnsigned() {
    return name.contains("UNSIGNED");
  }

  /** Whether a column that is changed to this type is sure to keep every value as it was. */
  public boolean keepsValuesOf(SourceType old) {
    boolean sameText = charset.equals(old.charset) || charset.equals("utf8mb4");
    // A column that gains AUTO_INCREMENT gets a new number where it held 0.
    boolean renumbered = name.endsWith(NUMBERED) && !old.name.endsWith(NUMBERED);
    return (optional || !old.optional) && sameText && !renumbered && holds(old);
  }

  /** Whether an expression gets the same from a value as it did, down to its digits and bytes. */
  public boolean readsLike(SourceType old) {
    boolean padsToLength = name.contains("TIME") || name.contains("ZEROFILL");
    return scale == old.scale
        && charset.equals(old.charset)
        && name.contains("ZEROFILL") == old.name.contains("ZEROFILL")
        && (!padsToLength || length == old.length)
        && Collections.indexOfSubList(labels, old.labels) == 0;
  }

  public boolean reads(String column) {
    return inputs.stream().anyMatch(column::equalsIgnoreCase);
  }

  /** MariaDB makes an expression follow the columns that are renamed. */
  public SourceType after(Map<String, String> renames) {
    List<String> present = new ArrayList<>(inputs);
    renames.keySet().forEach(former -> present.removeIf(former::equalsIgnoreCase));
    renames.keySet().stream().filter(this::reads).map(renames::get).forEach(present::add);
    return new SourceType(name, length, scale, optional, charset, labels, List.copyOf(present));
  }

  private boolean holds(SourceType old) {
    int rank = old.base().equals("BOOLEAN") ? 0 : INTEGERS.indexOf(old.base());
    if (rank >= 0 && INTEGERS.contains(base())) {
      // A negative number that no longer fits stops the ALTER in strict mode, the default.
      return INTEGERS.indexOf(base()) >= rank + (old.isUnsigned() && !isUnsigned() ? 1 : 0);
    } else if (base().equals(old.base())) {
      return switch (base()) {
        case "DECIMAL" -> scale >= old.scale && length - scale >= old.length - old.scale;
        case "ENUM" -> labels.containsAll(old.labels);
        case "SET" -> labels.stream().filter(old.labels::contains).toList().equals(old.labels);
        case "BINARY", "BIT", "FLOAT", "DOUBLE" -> length == old.length && scale == old.scale;
        default -> length >= old.length;
      };
    } else if (old.base().equals("VARCHAR") || old.base().equals("CHAR")) {
      return base().equals("VARCHAR")
          ? length >= old.length
          : TEXTS.indexOf(base()) >= (old.length > LONGEST_VARCHAR_IN_TEXT ? 2 : 1);
    }
    return isLargerIn(TEXTS, old) || isLargerIn(BLOBS, old);
  }

  private boolean isLargerIn(List<String> ladder, SourceType old) {
    return ladder.contains(old.base()) && ladder.indexOf(base()) > ladder.indexOf(old.base());
  }
}
