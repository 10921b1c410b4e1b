package io.tailrace.rules;

import io.tailrace.model.Schema;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Whether two tables' columns are so alike that one table may be the other after an ALTER. */
final class Likeness {
  /** Links and timestamps, which unrelated tables have in common. */
  private static final Pattern ROUTINE =
      Pattern.compile(
          "(?i:id|.*_(id|at|on|by)|(created|updated|modified|deleted).*)|.*[a-z](Id|ID|At)");

  private Likeness() {}

  /**
   * They must share most columns. If each also has some that the other lacks, keys and routine
   * columns are not enough: they must share most of the rest, or one of the rest that is hidden.
   */
  static boolean holds(Schema one, Schema other, Predicate<String> hidden) {
    List<String> ones = one.names();
    List<String> others = other.names();
    if (!shareMost(ones, others)) {
      return false;
    } else if (ones.containsAll(others) || others.containsAll(ones)) {
      return true;
    }
    List<String> telling = telling(one);
    return shareMost(telling, telling(other))
        || telling.stream().filter(others::contains).anyMatch(hidden);
  }

  /** Whether columns were only added, or only dropped, or mostly stayed. */
  static boolean mayBeAltered(List<String> former, List<String> present) {
    return present.containsAll(former) || former.containsAll(present) || shareMost(former, present);
  }

  /** Many unrelated tables are a key and a name, so it takes two more columns to know one by. */
  static boolean isDistinctive(Schema schema) {
    return telling(schema).size() > 1;
  }

  private static List<String> telling(Schema schema) {
    List<String> key = schema.key();
    return schema.names().stream()
        .filter(name -> (key == null || !key.contains(name)) && !ROUTINE.matcher(name).matches())
        .toList();
  }

  private static boolean shareMost(List<String> ones, List<String> others) {
    return 2 * ones.stream().filter(others::contains).count()
        > Math.max(ones.size(), others.size());
  }
}
