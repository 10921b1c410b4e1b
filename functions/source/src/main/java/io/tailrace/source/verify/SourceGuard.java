package io.tailrace.source.verify;

import io.tailrace.model.Gap;
import io.tailrace.model.Refusal;
import io.tailrace.schema.Table;
import io.tailrace.source.Filter;
import io.tailrace.source.SourceFailed;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Keeps a repair that nobody watches from making the copy equal to the wrong database. */
record SourceGuard(Sides sides, String sourceName) {

  private static final int SAMPLE = 50;

  /**
   * A server that is met for the first time must have the copy's rows in at least half the tables.
   *
   * @throws SourceFailed if it has not
   */
  void checkServer(List<TableJob> jobs) {
    String note = "server " + sourceName;
    String identity = sides.probe().identity();
    if (!identity.isEmpty() && sides.log().read(note, String.class).equals(Optional.of(identity))) {
      return;
    }
    int votes = 0;
    boolean recognised = false;
    for (TableJob job : jobs) {
      int vote = job.feeds().isEmpty() ? 0 : vote(job);
      votes += vote;
      recognised |= vote > 0;
    }
    if (votes < 0) {
      throw new SourceFailed(
          "The source has few of the copy's rows, so it may be the wrong database. Nothing was changed."
              + " Check its URL. If it is the right one, run `tailrace verify --repair` once.");
    } else if (recognised) {
      sides.log().write(note, identity);
    }
  }

  /** 1 if the source has most of a sample of the table's rows, -1 if not, and 0 for no sample. */
  private int vote(TableJob job) {
    try {
      TablePair pair = new TablePair(sides, job);
      if (pair.key().isEmpty() || pair.feeds().stream().anyMatch(pair::isAltered)) {
        return 0;
      }
      List<Sighting> sample = new ArrayList<>();
      List<String> order = pair.copy().flavor().quote(pair.storedKey());
      pair.copy()
          .readPage(
              Filter.ALL,
              order,
              SAMPLE,
              row -> {
                if (pair.copy().isOurs(row)) {
                  sample.add(pair.seeInCopy(row));
                }
              });
      Map<Long, List<Sighting>> found =
          pair.findInSource(sample.stream().map(Sighting::trace).toList());
      // After a migration, other values are to be expected.
      boolean migrated =
          sides
              .log()
              .state(pair.table())
              .filter(state -> state.health().has(Gap.Kind.SCHEMA_CHANGE))
              .isPresent();
      long known =
          sample.stream()
              .filter(
                  row ->
                      found.getOrDefault(row.trace().id(), List.of()).stream()
                          .anyMatch(other -> migrated || resemble(pair, row, other)))
              .count();
      return sample.isEmpty() ? 0 : 2 * known >= sample.size() ? 1 : -1;
    } catch (Refusal keyHasChanged) {
      return 0;
    }
  }

  /**
   * Other databases count their keys from 1 too, so half of the other values must agree as well.
   */
  private static boolean resemble(TablePair pair, Sighting stored, Sighting source) {
    int agreement = 0;
    for (int i = 0; i < pair.columns().size(); i++) {
      String text = stored.texts().get(i);
      if (text != null && !pair.key().contains(pair.columns().get(i))) {
        agreement += text.equals(source.texts().get(i)) ? 1 : -1;
      }
    }
    return agreement >= 0;
  }

  /**
   * Checks that a table may be repaired from this source.
   *
   * @throws SourceFailed if the source is a replica, or has no row where the copy has some
   */
  void checkRepair(TableJob job) {
    if (sides.source().isReplica()) {
      throw new SourceFailed(
          "It needs repair, but the source is read-only and may be a replica that lags. Use the primary.");
    }
    Table table = job.table(sides);
    if (job.sources().stream().noneMatch(source -> sides.source().hasRows(source, Filter.ALL))
        && new CopyRows(sides.copy(), table, job.feeds(), List.of(), Set.of()).hasRows()) {
      throw new SourceFailed(
          "Its source is empty, so it was left as it is. If that is right, run `tailrace verify --repair` for it.");
    }
  }
}
