package io.tailrace.rules;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Shows where hidden columns may have gone from one list of a table's columns to the next. A rename
 * leaves a column in its place, which is known by the columns before it that both lists have.
 */
final class ColumnOrder {
  private final List<String> former;
  private final List<String> present;
  private final Set<String> shared;
  private final Set<String> hidden = new HashSet<>();

  ColumnOrder(List<String> former, List<String> present, Predicate<String> isHidden) {
    this.former = former;
    this.present = present;
    shared = new HashSet<>(former);
    shared.retainAll(new HashSet<>(present));
    Stream.concat(former.stream(), present.stream()).filter(isHidden).forEach(hidden::add);
  }

  List<String> formerlyHiddenBeside(String other) {
    return former.stream().filter(name -> hidden.contains(name) && !name.equals(other)).toList();
  }

  /** The columns that are new or have another rank. No other can have taken a place. */
  List<String> candidates() {
    List<String> was = former.stream().filter(shared::contains).toList();
    List<String> is = present.stream().filter(shared::contains).toList();
    Stream<String> moved =
        IntStream.range(0, is.size()).filter(i -> !is.get(i).equals(was.get(i))).mapToObj(is::get);
    return Stream.concat(present.stream().filter(name -> !shared.contains(name)), moved).toList();
  }

  /** Whether the other column has come to a place that the hidden one has left. */
  boolean replaces(String other, String column) {
    Pair pair = new Pair(column, other);
    return pair.hasLeft(column)
        && pair.hasCome(other)
        && pair.standsInPlace(other)
        && pair.lacksHeir();
  }

  /**
   * Whether the other column stands in the hidden one's place, and that one behind it. An ADD or a
   * move explains that only in a source that can put a column anywhere.
   */
  boolean pushesBack(String other, String column) {
    Pair pair = new Pair(column, other);
    if (!shared.contains(column) || !pair.standsInPlace(other)) {
      return false;
    }
    List<String> ahead = pair.justBefore(column, present);
    int formerly = pair.justBefore(column, former).size();
    return ahead.size() > formerly && ahead.get(formerly).equals(other);
  }

  /** A hidden column and one that may be it, so that neither can mark a place for the other. */
  private final class Pair {
    private final String column;
    private final String other;

    Pair(String column, String other) {
      this.column = column;
      this.other = other;
    }

    private boolean marksPlace(String name) {
      return shared.contains(name) && !name.equals(column) && !name.equals(other);
    }

    private Set<String> place(String name, List<String> names) {
      Set<String> before = new HashSet<>(names.subList(0, names.indexOf(name)));
      before.removeIf(each -> !marksPlace(each));
      return before;
    }

    private boolean hasMoved(String name) {
      return !place(name, former).equals(place(name, present));
    }

    boolean hasLeft(String name) {
      return !present.contains(name) || hasMoved(name);
    }

    boolean hasCome(String name) {
      return !former.contains(name) || hasMoved(name);
    }

    boolean standsInPlace(String name) {
      return isColumnsPlace(place(name, present));
    }

    /** Other hidden columns do not count, since their names may have moved as well. */
    private boolean isColumnsPlace(Set<String> place) {
      Set<String> own = place(column, former);
      own.removeAll(hidden);
      place.removeAll(hidden);
      return own.equals(place);
    }

    /** Whether more hidden columns have left the place than have come to it. */
    boolean lacksHeir() {
      long left =
          formerlyHiddenBeside(other).stream()
              .filter(name -> hasLeft(name) && isColumnsPlace(place(name, former)))
              .count();
      return left
          > present.stream()
              .filter(name -> hidden.contains(name) && hasCome(name) && standsInPlace(name))
              .filter(name -> !name.equals(column))
              .count();
    }

    List<String> justBefore(String name, List<String> names) {
      int end = names.indexOf(name);
      int start = end;
      while (start > 0 && !marksPlace(names.get(start - 1))) {
        start--;
      }
      return names.subList(start, end);
    }
  }
}
