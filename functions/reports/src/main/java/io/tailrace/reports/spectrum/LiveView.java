package io.tailrace.reports.spectrum;

import io.tailrace.reports.spectrum.ScanView.Columns;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads a scan view on the cluster. Redshift does the summing, and each day is a statement of its
 * own, which keeps results under the Data API's size limit.
 */
public final class LiveView {
  private final Warehouse warehouse;
  private final ScanView view;
  private final Map<String, String> userNames = new HashMap<>();
  private final Map<LocalDate, Day.Extent> extents = new HashMap<>();
  private final Set<String> usersSeen = new HashSet<>();
  private String ordinaryLoginId = "";
  private boolean seesOnlyItself;

  private LiveView(Warehouse warehouse, ScanView view) {
    this.warehouse = warehouse;
    this.view = view;
  }

  /** Asks who the users are and which days the view holds. */
  public static LiveView open(Warehouse warehouse, ScanView view) {
    LiveView live = new LiveView(warehouse, view);
    live.readUsers();
    live.readExtents();
    live.readVisibility();
    return live;
  }

  /** Whether Redshift seems to hide other users' scans from this login. */
  public boolean seesOnlyItself() {
    return seesOnlyItself;
  }

  public Reading reading(LocalDate today) {
    List<String> notes = new ArrayList<>();
    if (seesOnlyItself()) {
      notes.add(
          ("The login is no superuser and was shown no other user's queries, so it probably sees only"
                  + " its own queries. Run: ALTER USER \"%s\" SYSLOG ACCESS UNRESTRICTED;")
              .formatted(userNames.getOrDefault(ordinaryLoginId, "").replace("\"", "\"\"")));
    }
    if (view == ScanView.SVL) {
      notes.add("SVL_S3QUERY_SUMMARY leaves out queries that ran on concurrency scaling clusters.");
    }
    // No view forgets within a day, so silence about these two means that nothing was scanned.
    extents.putIfAbsent(today.minusDays(1), Day.Extent.EMPTY);
    extents.putIfAbsent(today, Day.Extent.EMPTY);
    return new Reading(extents, this::readDay, notes);
  }

  /** A statement of its own, since the catalog is on the leader node and the views are not. */
  private void readUsers() {
    warehouse.query(
        """
        SELECT usesysid, usename,
          CASE WHEN usename = current_user AND NOT usesuper THEN 1 ELSE 0 END
        FROM pg_user
        """,
        Map.of(),
        row -> {
          userNames.put(row.get(0), row.get(1).strip());
          if (row.get(2).equals("1")) {
            ordinaryLoginId = row.get(0);
          }
        });
  }

  private void readExtents() {
    warehouse.query(
        """
        SELECT CAST(began AS DATE), COUNT(*), COALESCE(SUM(scanned), 0), MIN(run_by), MAX(run_by)
        FROM (%s) q
        GROUP BY 1
        """
            .formatted(queriesSql(isScan())),
        Map.of(),
        row -> {
          extents.put(
              LocalDate.parse(row.get(0)),
              new Day.Extent(Long.parseLong(row.get(1)), Long.parseLong(row.get(2))));
          usersSeen.addAll(row.subList(3, 5));
        });
  }

  /**
   * Redshift hides other users' rows without an error, so their absence is the only sign. They may
   * just have scanned nothing, so a query of theirs of any kind settles it.
   */
  private void readVisibility() {
    if (ordinaryLoginId.isEmpty() || !usersSeen.stream().allMatch(ordinaryLoginId::equals)) {
      return;
    }
    List<List<String>> others = new ArrayList<>();
    try {
      warehouse.query(
          "SELECT user_id FROM sys_query_history WHERE user_id <> CAST(:login AS INTEGER) LIMIT 1",
          Map.of("login", ordinaryLoginId),
          others::add);
      seesOnlyItself = others.isEmpty();
    } catch (SpectrumFailed e) {
      // The report does not need that view. Without it, an empty scan view is no sign at all.
      seesOnlyItself = !usersSeen.isEmpty();
    }
  }

  private Day readDay(LocalDate date) {
    Columns columns = view.columns();
    List<String> padded = List.of(columns.table(), Columns.FORMAT);
    String groups =
        Stream.concat(
                padded.stream().map(name -> "TRIM(v." + name + ")"),
                columns.details().stream().map(name -> "v." + name))
            .collect(Collectors.joining(", ", "q.id, q.run_by, q.began, ", ""));
    List<String> header =
        new ArrayList<>(List.of(columns.query(), columns.user(), columns.start()));
    header.addAll(padded);
    header.addAll(columns.details());
    header.add(columns.bytes());
    ViewRows rows = new ViewRows(view, header, id -> userNames.getOrDefault(id, ""));
    String untilDayEnds =
        "%s AND v.%s < CAST(:next AS TIMESTAMP)".formatted(isScan(), columns.start());
    String sql =
        """
        SELECT %1$s, SUM(v.%2$s)
        FROM %3$s v JOIN (%4$s) q ON q.id = v.%5$s
        WHERE %6$s AND q.began >= CAST(:day AS TIMESTAMP) AND v.%7$s >= CAST(:day AS TIMESTAMP)
        GROUP BY %1$s
        """
            .formatted(
                groups,
                columns.bytes(),
                view.relation(),
                queriesSql(untilDayEnds),
                columns.query(),
                isScan(),
                columns.start());
    try {
      warehouse.query(
          sql, Map.of("day", date.toString(), "next", date.plusDays(1).toString()), rows::add);
    } catch (ViewRows.BadField e) {
      throw new SpectrumFailed(
          "Cannot read %s for %s: %s. Try another view."
              .formatted(view.relation(), date, e.getMessage()));
    }
    return Day.of(date, view, rows.queries());
  }

  /** One row for each query, so that one which runs over midnight is billed once. */
  private String queriesSql(String condition) {
    Columns columns = view.columns();
    return """
        SELECT v.%1$s AS id, MIN(v.%2$s) AS run_by, MIN(v.%3$s) AS began, SUM(v.%4$s) AS scanned
        FROM %5$s v WHERE %6$s GROUP BY v.%1$s
        """
        .formatted(
            columns.query(),
            columns.user(),
            columns.start(),
            columns.bytes(),
            view.relation(),
            condition);
  }

  private String isScan() {
    String started = "v.%s IS NOT NULL".formatted(view.columns().start());
    return view == ScanView.SYS
        ? "%s AND TRIM(v.%s) = 'S3'".formatted(started, Columns.SOURCE_TYPE)
        : started;
  }
}
