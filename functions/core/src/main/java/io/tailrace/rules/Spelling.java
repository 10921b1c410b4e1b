package io.tailrace.rules;

import java.util.Locale;
import java.util.regex.Pattern;

/** Whether one name may be a slip for another. It only ever holds a record back. */
final class Spelling {
  private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]");
  private static final int SHORTEST_WITH_ONE_SLIP = 5;
  private static final int SHORTEST_WITH_TWO_SLIPS = 9;

  private Spelling() {}

  /** Equal but for case, punctuation, swapped letters, or a letter or two of a longer name. */
  static boolean isNear(String one, String other) {
    String first = letters(one);
    String second = letters(other);
    int longer = Math.max(first.length(), second.length());
    int slips = longer >= SHORTEST_WITH_TWO_SLIPS ? 2 : longer >= SHORTEST_WITH_ONE_SLIP ? 1 : 0;
    return isWithin(first, second, slips)
        || (first.length() == second.length() && isSwap(first, second))
        || first.equals(second + "s")
        || second.equals(first + "s");
  }

  static boolean contains(String name, String part) {
    return letters(name).contains(letters(part));
  }

  private static String letters(String name) {
    return PUNCTUATION.matcher(name.toLowerCase(Locale.ROOT)).replaceAll("");
  }

  private static boolean isWithin(String one, String other, int slips) {
    int same = samePrefix(one, other);
    String rest = one.substring(same);
    String otherRest = other.substring(same);
    if (rest.isEmpty() || otherRest.isEmpty()) {
      return rest.length() + otherRest.length() <= slips;
    }
    return slips > 0
        && (isWithin(rest.substring(1), otherRest, slips - 1)
            || isWithin(rest, otherRest.substring(1), slips - 1)
            || isWithin(rest.substring(1), otherRest.substring(1), slips - 1));
  }

  private static boolean isSwap(String one, String other) {
    int at = samePrefix(one, other);
    return at + 1 < one.length()
        && one.charAt(at) == other.charAt(at + 1)
        && one.charAt(at + 1) == other.charAt(at)
        && one.substring(at + 2).equals(other.substring(at + 2));
  }

  private static int samePrefix(String one, String other) {
    int same = 0;
    while (same < Math.min(one.length(), other.length())
        && one.charAt(same) == other.charAt(same)) {
      same++;
    }
    return same;
  }
}
