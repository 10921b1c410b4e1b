package io.tailrace.reports.spectrum;

import java.util.List;

/** A Redshift system view that records scans, and the names of the columns that matter here. */
public enum ScanView {
  /** The main cluster and its concurrency scaling clusters. */
  SVCS("svcs_s3query_summary"),
  /** The main cluster only. */
  SVL("svl_s3query_summary"),
  /** The only one that Serverless has. */
  SYS("sys_external_query_detail");

  private final String relation;

  ScanView(String relation) {
    this.relation = relation;
  }

  String relation() {
    return relation;
  }

  Columns columns() {
    return this == SYS ? Columns.DETAIL : Columns.SUMMARY;
  }

  boolean sharesIdsWith(ScanView other) {
    return columns().equals(other.columns());
  }

  /** In the SYS view, {@code returned_bytes} is what was scanned when the source is S3. */
  record Columns(
      String query, String user, String start, String table, String bytes, List<String> details) {
    static final String FORMAT = "file_format";
    static final String ABORTED = "aborted";
    static final String PARTITIONED = "is_partitioned";
    static final String SOURCE_TYPE = "source_type";
    static final String PARTITIONS = "total_partitions";
    static final String PARTITIONS_READ = "qualified_partitions";

    static final Columns SUMMARY =
        new Columns(
            "query",
            "userid",
            "starttime",
            "external_table_name",
            "s3_scanned_bytes",
            List.of(ABORTED, PARTITIONED));
    static final Columns DETAIL =
        new Columns(
            "query_id",
            "user_id",
            "start_time",
            "table_name",
            "returned_bytes",
            List.of(PARTITIONS, PARTITIONS_READ));
  }
}
