package io.tailrace.rules;

import java.util.List;
import java.util.Optional;

/**
 * Shows where a column went when its name has passed to another. A rename leaves a column in its
 * place, so it still stands between the same neighbours.
 *
 * @param known the columns seen so far, in the order of first sight. One that was added in the
 *     middle of its table therefore comes last.
 * @param present the columns of a whole row
 * @param addsOnlyAtEnd whether the source cannot add a column in the middle of a table
 */
record ColumnOrder(List<String> known, List<String> present, boolean addsOnlyAtEnd) {
  /** The other column that may hold what this one did, though the row still has its name. */
  Optional<String> successorOf(String column) {
    return present.contains(column)
        ? inPlaceOf(column).filter(other -> !other.equals(column) && displaces(other, column))
        : Optional.empty();
  }

  /** A column that was only moved, or added beside this one, does not. */
  private boolean displaces(String other, String column) {
    if (known.contains(other)) {
      return inPlaceOf(other).filter(column::equals).isPresent()
          && Math.abs(known.indexOf(other) - known.indexOf(column)) > 1;
    }
    return present.indexOf(column) > present.indexOf(other)
        && (addsOnlyAtEnd || known.indexOf(column) < known.size() - 1);
  }

  /** The column that now stands between this one's known neighbours. */
  private Optional<String> inPlaceOf(String column) {
    int was = known.indexOf(column);
    if (was < 0 || (was > 0 && !present.contains(known.get(was - 1)))) {
      return Optional.empty();
    }
    int place = was == 0 ? 0 : present.indexOf(known.get(was - 1)) + 1;
    boolean fits =
        was == known.size() - 1
            ? place < present.size()
            : present.indexOf(known.get(was + 1)) == place + 1;
    return fits ? Optional.of(present.get(place)) : Optional.empty();
  }
}
