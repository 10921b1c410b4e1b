package io.tailrace.source.verify;

import io.tailrace.model.SourceTable;
import io.tailrace.schema.Table;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The sources of a table that this run does not read, by their places among the table's. A former
 * name of a source that it does read is not one of them.
 *
 * @param unread those that still exist somewhere, for all that is known
 * @param namesakes those that differ from a source being read only in their connector's name
 */
record OtherSources(Set<Integer> all, Set<Integer> unread, Set<Integer> namesakes) {

  static OtherSources of(Sides sides, TableJob job, Table table) {
    OtherSources others = new OtherSources(new TreeSet<>(), new TreeSet<>(), new TreeSet<>());
    List<Integer> ours = job.sources().stream().map(table::indexOf).toList();
    String destination = job.target().destination();
    for (int place = 0; place < table.sources().size(); place++) {
      SourceTable other = table.sources().get(place);
      if (ours.contains(place)) {
        continue;
      }
      boolean gone = sides.isGone(other, job.sources());
      boolean mergedByRule =
          destination != null
              && sides.router().targets(other).stream()
                  .anyMatch(target -> destination.equals(target.destination()));
      if (!gone || mergedByRule) {
        others.all.add(place);
      }
      if (!gone) {
        others.unread.add(place);
      }
      if (job.sources().stream().anyMatch(read -> read.toString().equals(other.toString()))) {
        others.namesakes.add(place);
      }
    }
    return others;
  }
}
