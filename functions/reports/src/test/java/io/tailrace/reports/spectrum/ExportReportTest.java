package io.tailrace.reports.spectrum;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.tailrace.reports.spectrum.CostReport.DearQuery;
import io.tailrace.reports.spectrum.CostReport.Saving;
import io.tailrace.reports.spectrum.CostReport.Total;
import java.io.IOException;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExportReportTest {
  private static final String HEADER = "query,starttime,s3_scanned_bytes\n";
  private static final long TB = 1L << 40;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "621900000000, 593091, 2.83",
    "10737418240, 10240, 0.05",
    "1099511627776, 1048576, 5.00",
    "0, 10, 0.00",
    "10485760, 10, 0.00",
    "10485761, 11, 0.00"
  })
  void pricesOneQuery(long bytes, long megabytes, String usd) throws IOException {
    CostReport report = report(HEADER + "1,2026-04-01," + bytes);

    assertThat(report.billedMegabytes()).isEqualTo(megabytes);
    assertThat(report.totalCostUsd().setScale(2, RoundingMode.HALF_UP)).hasToString(usd);
  }

  @Test
  void theMinimumAppliesToEachQueryAndNotToEachRow() throws IOException {
    CostReport report =
        report(
            IntStream.range(0, 2000)
                .mapToObj(row -> row % 1000 + ",2026-04-01 08:00:00," + row / 1000)
                .collect(Collectors.joining("\n", HEADER, "")));

    assertThat(report.billedMegabytes()).isEqualTo(10_000);
    assertThat(report.minimumCharge().queries()).isEqualTo(1000);
    assertThat(report.minimumCharge().costUsd()).isEqualTo(Tariff.STANDARD.cost(9000L << 20));
  }

  @Test
  void sharesAQueryBetweenItsTablesAndFindsSavings() throws IOException {
    CostReport report =
        report(
            """
            userid,query,starttime,aborted,external_table_name,file_format,is_partitioned,s3_scanned_bytes
            101,1,2026-04-01 08:00:00,0,S3 Scan lake.logs   ,Text    ,f,%d
            102,2,2026-04-02 08:00:00,1,S3 Scan lake.sales,Parquet,t,%d
            101,1,2026-04-01 08:00:01,0,S3 Scan lake.sales,Parquet,t,%d
            101,3,2026-04-02 09:00:00,0,S3 Scan lake.rates,Text,f,1
            101,3,2026-04-02 09:00:00,0,S3 Scan lake.units,Text,f,2
            """
                .formatted(3 * TB, TB, TB));

    assertThat(report.byTable())
        .extracting(Total::name, Total::queries, Total::billedBytes)
        .containsExactly(
            tuple("lake.logs", 1L, 3 * TB),
            tuple("lake.sales", 2L, 2 * TB),
            tuple("lake.units", 1L, 6_990_506L),
            tuple("lake.rates", 1L, 3_495_254L));
    assertThat(report.byUser()).extracting(Total::name).containsExactly("user 101", "user 102");
    assertThat(report.dearestQueries()).extracting(DearQuery::queryId).containsExactly(1L, 2L, 3L);
    assertThat(report.aborted().costUsd()).isEqualByComparingTo("5");
    assertThat(report.savings())
        .extracting(Saving::table, Saving::cause)
        .containsExactly(tuple("lake.logs", "text format"), tuple("lake.logs", "unpartitioned"));
  }

  @Test
  void readsTheSysViewWithoutFederatedQueries() throws IOException {
    CostReport report =
        report(
            """
            user_id,query_id,source_type,start_time,total_partitions,qualified_partitions,returned_bytes,external_query_text,table_name
            101,1,S3   ,2026-04-01 08:00:00.5,40,40,%1$d,,lake.sales
            101,2,PG,2026-04-01 08:00:00,0,0,%1$d,"select a,
            b from t",shop.t
            101,3,S3,2026-04-01 08:00:00,40,1,%1$d,,lake.sales
            """
                .formatted(TB));

    assertThat(report.totalCostUsd()).isEqualByComparingTo("10");
    assertThat(report.savings())
        .extracting(Saving::cause, Saving::queries)
        .containsExactly(tuple("every partition read", 1L));
    assertThat(report.notes().toString()).contains("Serverless and RG", "only its own queries");
  }

  @Test
  void projectsFromFinishedDaysWithQuietOnesAmongThem() throws IOException {
    CostReport report =
        report(HEADER + "1,2026-03-31,%d\n2,2026-04-01,%1$d\n3,2026-04-05,1".formatted(TB));

    assertThat(report.projection().daysAveraged()).isEqualTo(4);
    assertThat(report.projection().projectedUsd()).isEqualByComparingTo("37.5");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFQUERY,StartTime,S3_SCANNED_BYTES\r\n\r\n7,2026-04-01T08:00:00Z,20971520\r\n,,\r\n",
        "Scans, April\n\nquery;starttime;s3_scanned_bytes\n7;2026/4/1 8:00;20.971.520\n",
        "s3_scanned_bytes\tquery\tstarttime\n20971520.0\t7\t2026-03-31 23:00:00-09\n",
        " query | starttime | s3_scanned_bytes\n---+---+---\n 7 | 2026-04-01 08:00:00 | 20971520\n(1 row)\n",
        "\"query\",\"starttime\",\"s3_scanned_bytes\"\n\"7\",\"2026-04-01 08:00:00\",\"20,971,520\"",
        HEADER + "7,2026-04-01 08:00:00,20971520\n" + HEADER + "7,2026-04-01 09:00:00,NULL\n"
      })
  void readsAnExportAsPeopleSaveIt(String export) throws IOException {
    CostReport clean = report(HEADER + "7,2026-04-01 08:00:00,20971520\n");

    assertThat(report(export)).isEqualTo(clean);
    assertThat(report(export.getBytes(UTF_16))).isEqualTo(clean);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1,01/04/2026,5 | line 2, starttime is not a time that starts with its year",
        "1,2026-02-30,5 | line 2, starttime is a date or time that does not exist",
        "1,2026-04-01,6.219E+11 | line 2, s3_scanned_bytes is not a whole number",
        "1,2026-04-01,1.000 | line 2, s3_scanned_bytes is not a whole number",
        "1,2026-04-01,-5 | line 2, s3_scanned_bytes is not a whole number",
        ",2026-04-01,5 | line 2, query is not a whole number",
        "1,2026-04-01 | line 2, it has 2 fields and the header has 3",
        "1,2026-04-01,\"5 | not well-formed CSV",
        "1,2026-04-01,é | not UTF-8"
      })
  void refusesARowThatWouldMakeTheTotalWrong(String row, String message) {
    assertThatThrownBy(() -> report((HEADER + row).getBytes(ISO_8859_1)))
        .isInstanceOf(SpectrumFailed.class)
        .hasMessageContaining(message);
  }

  @Test
  void namesTheColumnThatIsMissing() {
    assertThatThrownBy(() -> report("a,b\n1,2\n")).hasMessageContaining("s3_scanned_bytes");
    assertThatThrownBy(() -> report("starttime,s3_scanned_bytes\n"))
        .hasMessageContaining("no column query");
  }

  @Test
  void anExportWithoutRowsCostsNothing() throws IOException {
    CostReport report = report(HEADER);

    assertThat(report.totalCostUsd()).isZero();
    assertThat(report.publication().html()).contains("no days on record");
  }

  @Test
  void aMonthThatBeginsAfterTodayIsProjectedToo() throws IOException {
    CostReport report = report(HEADER + "1,2026-05-01 00:00:01," + TB);

    assertThat(report.projection()).isNotNull();
    assertThat(report.projection().projectedUsd()).isEqualByComparingTo("155");
  }

  @Test
  void namesStayTextInPagesAndSpreadsheets() throws IOException {
    CostReport report =
        report(
            "query,starttime,s3_scanned_bytes,usename,external_table_name\n"
                + "1,2026-04-01,5,=1+1,<script>alert(1)</script>");

    assertThat(report.publication().csv()).contains("\nuser,'=1+1,1,");
    assertThat(report.publication().html())
        .contains("&lt;script&gt;", "<svg")
        .doesNotContain("<script", "src=", "href=", "url(");
  }

  private CostReport report(String export) throws IOException {
    return report(export.getBytes(UTF_8));
  }

  private CostReport report(byte[] export) throws IOException {
    Reading reading = ViewExport.read(Files.write(folder.resolve("export.csv"), export));
    return new CostReporter(reading, Tariff.STANDARD, null, List.of(), LocalDate.of(2026, 4, 5))
        .ofReading();
  }
}
