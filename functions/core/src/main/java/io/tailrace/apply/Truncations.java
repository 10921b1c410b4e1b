package io.tailrace.apply;

import io.tailrace.fold.Edit;
import io.tailrace.fold.Image;
import io.tailrace.fold.Stamp;
import io.tailrace.fold.Truncation;
import io.tailrace.model.Change.Operation;
import io.tailrace.model.OwnColumn;
import io.tailrace.model.Precedence;
import io.tailrace.rules.TableRule.Mode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Applies truncates, which spare the rows of other sources and the rows that came after them. */
record Truncations(TableWork work) {
  /** Remembers the truncates among these edits, and returns those that are new. */
  List<Truncation> record(List<Edit> edits, Report.Counts counts) {
    List<Truncation> fresh = new ArrayList<>();
    for (Edit edit : edits) {
      if (edit.operation() == Operation.TRUNCATE) {
        Truncation truncation = new Truncation(edit.source(), edit.position());
        if (record(truncation)) {
          fresh.add(truncation);
        } else {
          counts.stale(edit);
        }
      }
    }
    return fresh;
  }

  /** Says whether the truncation is new. */
  boolean record(Truncation truncation) {
    List<Truncation> known = work.progress().truncations();
    List<Truncation> ofSource =
        known.stream().filter(other -> other.source() == truncation.source()).toList();
    if (work.table().mode() == Mode.HISTORY) {
      if (ofSource.stream()
          .anyMatch(other -> Precedence.sameChange(truncation.position(), other.position()))) {
        return false;
      }
    } else if (ofSource.stream().allMatch(truncation::goesBeyond)) {
      known.removeAll(ofSource);
    } else {
      return false;
    }
    known.add(truncation);
    work.progress().upheaval();
    return true;
  }

  /** Makes way for a snapshot, and says whether the table had rows that it may not bring back. */
  boolean deleteRowsBefore(Truncation snapshot) throws SQLException {
    AtomicBoolean any = new AtomicBoolean();
    work.rows()
        .scan(
            new int[0],
            page -> {
              List<Image> covered = page.stream().filter(row -> covers(snapshot, row)).toList();
              if (!covered.isEmpty() || page.stream().anyMatch(Truncations::isForeign)) {
                any.set(true);
              }
              work.rows().delete(covered);
            });
    return any.get();
  }

  private static boolean isForeign(Image row) {
    return row.stamp().source() == Stamp.FOREIGN.source();
  }

  void deleteRows(Truncation truncation) throws SQLException {
    boolean coversAll = work.table().sources().size() == 1;
    Session session = work.session();
    // TRUNCATE would commit in MySQL, and lock readers out in PostgreSQL.
    String delete = "DELETE FROM " + session.statements().quote(work.table().name());
    if (coversAll && work.progress().mark().isBefore(truncation.position())) {
      session.statements().flush();
      session.sql().execute(delete);
      return;
    } else if (coversAll) {
      session.statements().flush();
      session.sql().execute(delete + " WHERE " + OwnColumn.POSITION.columnName() + " IS NULL");
    }
    forCoveredRows(truncation, work.rows()::delete);
  }

  void forCoveredRows(Truncation truncation, StoredRows.PageReader reader) throws SQLException {
    work.rows()
        .scan(
            new int[0],
            page -> reader.accept(page.stream().filter(row -> covers(truncation, row)).toList()));
  }

  /** A row that someone else wrote goes with a real truncate of the table's only source. */
  private boolean covers(Truncation truncation, Image row) {
    Stamp stamp = row.stamp();
    return isForeign(row)
        ? !truncation.position().isSnapshot() && work.table().sources().size() == 1
        : truncation.covers(stamp.source(), stamp.position());
  }
}
