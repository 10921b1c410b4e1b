package io.tailrace.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;

/** A name in {@code mask} or {@code exclude_columns}: a column, or a dotted path into one. */
record HiddenName(String text) {
  private static final Pattern ITEM = Pattern.compile("\\[[\\d*]*]|\\.(\\d+|\\*|\\$)(?=\\.|$)");

  /**
   * Letter case is ignored and a field covers those nested in it, so that no slip leaks a value.
   */
  static boolean covers(String pattern, String column) {
    String inSource = EscapedNames.restore(column);
    return (!inSource.equals(column) && covers(pattern, inSource))
        || FilenameUtils.wildcardMatch(column, pattern, IOCase.INSENSITIVE)
        || FilenameUtils.wildcardMatch(column, pattern + ".*", IOCase.INSENSITIVE);
  }

  static boolean hasWildcard(String pattern) {
    return pattern.indexOf('*') >= 0 || pattern.indexOf('?') >= 0;
  }

  boolean covers(String column) {
    return covers(text, column);
  }

  /** The path without the steps into arrays, since a name stands for every item of one. */
  String path() {
    return ITEM.matcher(text).replaceAll("");
  }

  /** Whether it names something inside the column. */
  boolean leadsInto(String column) {
    return !stepsInto(column).isEmpty();
  }

  /** The rest of the name, from its dot or bracket on, after each start that fits the column. */
  List<String> stepsInto(String column) {
    String inSource = EscapedNames.restore(column);
    List<String> steps = inSource.equals(column) ? new ArrayList<>() : stepsInto(inSource);
    for (int end = 1; end < text.length(); end++) {
      String start = text.substring(0, end);
      if ((text.charAt(end) == '.' || text.charAt(end) == '[')
          && !start.equals("*")
          && FilenameUtils.wildcardMatch(column, start, IOCase.INSENSITIVE)) {
        steps.add(text.substring(end));
      }
    }
    return steps;
  }

  /** Whether it may be a slip for this column or path, or for the last steps of it. */
  boolean isNear(String column) {
    String name = path();
    for (int start = 0; !hasWildcard(name); start = column.indexOf('.', start) + 1) {
      if (Spelling.isNear(name, column.substring(start))) {
        return true;
      } else if (column.indexOf('.', start) < 0) {
        break;
      }
    }
    return false;
  }
}
