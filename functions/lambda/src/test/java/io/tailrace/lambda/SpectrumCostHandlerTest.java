package io.tailrace.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.amazonaws.services.lambda.runtime.Context;
import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import io.tailrace.model.Json;
import io.tailrace.reports.spectrum.SpectrumFailed;
import io.tailrace.testing.RedshiftStandIn;
import io.tailrace.testing.Repository;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class SpectrumCostHandlerTest {
  private static final long MB = 1L << 20;
  private static final long TB = 1L << 40;

  private final Map<String, String> settings = new HashMap<>();
  private final List<String> log = new ArrayList<>();
  private RedshiftStandIn aws;
  private int remainingMillis = 900_000;

  @BeforeEach
  void start() throws IOException {
    aws = new RedshiftStandIn();
    settings.put("AWS_ENDPOINT_URL", aws.url());
    settings.put("TAILRACE_REDSHIFT_CLUSTER", "warehouse");
    settings.put("TAILRACE_SPECTRUM_STORE", "s3://costs/spectrum");
  }

  @AfterEach
  void stop() {
    aws.close();
  }

  @Test
  void savesEachDayAndReportsTheMonth() throws IOException {
    scan(1, "2026-04-01 08:00:00.25", TB / 2);
    scan(1, "2026-04-01 08:00:01", TB / 2);
    scan(2, "2026-04-03 09:00", 2 * TB);
    scan(3, "2026-04-04 00:10", 9 * TB);

    JsonNode report = runOn("2026-04-04");

    assertThat(report.path("totalCostUsd").asDouble()).isEqualTo(15);
    assertThat(report.path("byDay").findValuesAsString("costUsd")).containsExactly("5", "0", "10");
    assertThat(day("2026-04-01"))
        .containsExactly(
            Json.MAPPER.readTree(
                """
                {"day":"2026-04-01","query_id":1,"started_at":"2026-04-01 08:00:00",
                 "user_name":"etl","table_name":"lake.sales","file_format":"Parquet",
                 "partitioning":"partitioned","aborted":false,"scanned_bytes":1099511627776,
                 "billed_bytes":1099511627776,"cost_usd":5,"system_view":"svcs"}"""));
    assertThat(new String(aws.objects().get("/costs/spectrum/reports/2026-04.html"), UTF_8))
        .contains("$15.00", "$150.00");
    assertThat(metrics().path("Function").asString()).isEqualTo("costs");
    assertThat(metrics().path("SpectrumDailyCostUsd").asDouble()).isEqualTo(10);
    assertThat(metrics().path("SpectrumMonthCostUsd").asDouble()).isEqualTo(15);
    assertThat(metrics().path("SpectrumProjectedCostUsd").asDouble()).isEqualTo(150);
    assertThat(metrics().path("SpectrumOwnQueriesOnly").asInt()).isZero();
  }

  @Test
  void runningAgainWritesNothing() throws IOException {
    scan(1, "2026-04-01 08:00", TB);
    JsonNode first = runOn("2026-04-03");
    aws.calls().clear();

    assertThat(runOn("2026-04-03")).isEqualTo(first);
    assertThat(aws.calls()).noneMatch(call -> call.startsWith("PUT"));
  }

  @Test
  void aPartlyForgottenDayLosesNothingAndStillGains() throws IOException {
    scan(1, "2026-04-01 01:00", 4 * TB);
    scan(2, "2026-04-01 02:00", TB);
    scan(2, "2026-04-01 03:00", TB);
    runOn("2026-04-01");
    scan(3, "2026-04-01 20:00", TB);
    forgetBefore("2026-04-01 02:30");

    assertThat(runOn("2026-04-08").path("totalCostUsd").asDouble()).isEqualTo(35);
    forgetBefore("2026-04-09");
    assertThat(runOn("2026-04-09").path("totalCostUsd").asDouble()).isEqualTo(35);
  }

  @Test
  void aQueryOverMidnightIsBilledOnceEvenWhenItsStartIsForgotten() throws IOException {
    scan(1, "2026-04-01 23:59:59", 2 * MB);
    scan(1, "2026-04-02 00:00:01", 2 * MB);
    assertThat(runOn("2026-04-03").path("billedMegabytes").asLong()).isEqualTo(10);

    forgetBefore("2026-04-02");
    assertThat(runOn("2026-04-09").path("billedMegabytes").asLong()).isEqualTo(10);
  }

  @Test
  void catchesUpAcrossTheEndOfAMonthAndNamesDaysThatWereLost() throws IOException {
    scan(1, "2026-03-10 08:00", TB);
    runOn("2026-03-11");
    forgetBefore("2026-03-27");
    scan(2, "2026-03-30 08:00", TB);
    scan(3, "2026-04-01 08:00", 3 * TB);

    assertThat(runOn("2026-04-03").path("totalCostUsd").asDouble()).isEqualTo(15);
    JsonNode march =
        Json.MAPPER.readTree(aws.objects().get("/costs/spectrum/reports/2026-03.json"));
    assertThat(march.path("totalCostUsd").asDouble()).isEqualTo(10);
    assertThat(march.path("notes").toString()).contains("no record from 2026-03-12 to 2026-03-29");
  }

  @Test
  void countsConcurrencyScalingUnlessToldOtherwise() throws IOException {
    scan(1, "2026-04-01 08:00", TB);
    sql("UPDATE svcs_s3query_summary SET on_main_cluster = false");
    scan(2, "2026-04-01 08:00", TB);

    settings.put("TAILRACE_SPECTRUM_VIEW", "svl");
    assertThat(runOn("2026-04-02").path("totalCostUsd").asDouble()).isEqualTo(5);
    settings.remove("TAILRACE_SPECTRUM_VIEW");
    assertThat(runOn("2026-04-02").path("totalCostUsd").asDouble()).isEqualTo(10);
  }

  @Test
  void changingToTheViewWithOtherIdsCountsNothingTwice() throws IOException {
    scan(1, "2026-04-01 08:00", TB);
    detail(9001, "S3", TB);
    runOn("2026-04-02");
    detail(9002, "S3", TB);
    detail(9003, "PG", TB);

    settings.put("TAILRACE_SPECTRUM_VIEW", "sys");
    assertThat(runOn("2026-04-02").path("totalCostUsd").asDouble()).isEqualTo(10);
  }

  @Test
  void serverlessScansAreCountedAndFree() throws IOException {
    settings.remove("TAILRACE_REDSHIFT_CLUSTER");
    settings.put("TAILRACE_REDSHIFT_WORKGROUP", "analytics");
    settings.put("TAILRACE_REDSHIFT_SECRET", "arn:secret");
    detail(1, "S3", TB);

    JsonNode report = runOn("2026-04-02");

    assertThat(report.path("totalCostUsd").asDouble()).isZero();
    assertThat(report.path("scannedBytes").asLong()).isEqualTo(TB);
    assertThat(report.path("notes").toString()).contains("Serverless has no scan charge");
    assertThat(aws.statements().get(0).propertyNames())
        .contains("WorkgroupName", "SecretArn")
        .doesNotContain("ClusterIdentifier", "DbUser", "Parameters");
  }

  @Test
  void rgNodesAreFreeAndAnUnknownNodeTypeIsCharged() throws IOException {
    scan(1, "2026-04-01 08:00", TB);
    aws.nodeType("rg.xlarge");
    assertThat(runOn("2026-04-02").path("totalCostUsd").asDouble()).isZero();
    assertThat(metrics().path("notes").toString()).contains("RG nodes have no scan charge");

    aws.refuse("DescribeClusters");
    assertThat(runOn("2026-04-02").path("totalCostUsd").asDouble()).isEqualTo(5);
    assertThat(metrics().path("notes").toString()).contains("node type could not be read");
  }

  @Test
  void saysWhenTheLoginSeesOnlyItself() throws IOException {
    scan(1, "2026-04-01 08:00", TB);
    sql("UPDATE pg_user SET usesuper = false; UPDATE svcs_s3query_summary SET userid = 100");
    assertThat(runOn("2026-04-02").path("notes").toString()).contains("only its own queries");
    assertThat(metrics().path("SpectrumOwnQueriesOnly").asInt()).isOne();

    scan(2, "2026-04-01 09:00", TB);
    assertThat(runOn("2026-04-02").path("notes")).isEmpty();
  }

  @Test
  void aClusterWithNoScansIsNotTakenForAHiddenOne() throws IOException {
    sql("UPDATE pg_user SET usesuper = false");
    assertThat(runOn("2026-04-02").path("notes")).as("with no query history").isEmpty();

    sql("CREATE TABLE sys_query_history AS SELECT 100 AS user_id");
    runOn("2026-04-02");
    assertThat(metrics().path("SpectrumOwnQueriesOnly").asInt()).isOne();

    sql("INSERT INTO sys_query_history VALUES (101)");
    runOn("2026-04-02");
    assertThat(metrics().path("SpectrumOwnQueriesOnly").asInt()).isZero();
  }

  @Test
  void aStatementThatDoesNotFinishFailsTheRunAndWritesNothing() {
    aws.lastStatus("ABORTED");
    assertFails("was cancelled");

    aws.lastStatus("STARTED");
    remainingMillis = 10_200;
    assertFails("did not finish in time");
    assertThat(aws.calls()).contains("CancelStatement");

    aws.lastStatus("FINISHED");
    remainingMillis = 900_000;
    sql("DROP TABLE svcs_s3query_summary CASCADE");
    assertFails("\"svcs_s3query_summary\" does not exist");

    aws.refuse("ExecuteStatement");
    assertFails("Cannot query cluster warehouse");
    assertThat(aws.objects()).isEmpty();
    assertThat(log).isEmpty();
  }

  @Test
  void aDayThatCannotBeReadIsNeverOverwritten() {
    scan(1, "2026-04-01 08:00", TB);
    byte[] damaged = {1, 2, 3};
    aws.objects().put("/costs/spectrum/days/2026-04-01.json.gz", damaged);
    assertFails("s3://costs/spectrum/days/2026-04-01.json.gz: it is damaged");

    aws.refuse("GET");
    assertFails("s3:ListBucket");
    assertThat(aws.objects().values()).containsExactly(damaged);
  }

  @Test
  void refusesSettingsThatContradictEachOther() {
    settings.put("TAILRACE_REDSHIFT_WORKGROUP", "analytics");
    assertThatThrownBy(() -> runOn("2026-04-02"))
        .isInstanceOf(InvalidSetting.class)
        .hasMessageContaining("exactly one of TAILRACE_REDSHIFT_CLUSTER");
  }

  /** Run with -Dspectrum.rows=1000000 for the figure in the docs. */
  @Test
  void agreesWithTheDatabasesOwnArithmeticOnManyRows() throws IOException {
    aws.pageRows(5000);
    sql(
        """
        INSERT INTO svcs_s3query_summary
          (userid, query, starttime, external_table_name, s3_scanned_bytes)
        SELECT 101 + n / 4 %% 2, n / 4, timestamp '2026-04-01' + n * interval '7 days' / (%1$d + 1),
          'S3 Scan lake.t' || n / 2 %% 50, n::bigint * 7919 %% 5000000 * (1 + n / 4 %% 3 * 999)
        FROM generate_series(1, %1$d) n"""
            .formatted(Integer.getInteger("spectrum.rows", 20_000)));
    sql("ANALYZE svcs_s3query_summary");
    List<String> expected =
        aws.database()
            .values(
                """
                SELECT SUM(GREATEST(10, CEIL(bytes / 1048576))) FROM
                  (SELECT SUM(s3_scanned_bytes) AS bytes FROM svcs_s3query_summary GROUP BY query) q""");

    assertThat(expected).containsExactly(runOn("2026-04-08").path("billedMegabytes").asString());
  }

  private void assertFails(String message) {
    assertThatThrownBy(() -> runOn("2026-04-02"))
        .isInstanceOf(SpectrumFailed.class)
        .hasMessageContaining(message);
  }

  private JsonNode runOn(String date) throws IOException {
    Clock clock = Clock.fixed(Instant.parse(date + "T00:30:00Z"), ZoneOffset.UTC);
    Context context =
        (Context)
            Proxy.newProxyInstance(
                Context.class.getClassLoader(),
                new Class<?>[] {Context.class},
                (self, method, arguments) ->
                    method.getReturnType() == int.class ? (Object) remainingMillis : "costs");
    ByteArrayOutputStream response = new ByteArrayOutputStream();
    try (InputStream event =
        Files.newInputStream(Repository.file("events/spectrum-schedule.json"))) {
      new SpectrumCostHandler(new Settings(settings), clock, log::add)
          .handleRequest(event, response, context);
    }
    return Json.MAPPER.readTree(response.toByteArray());
  }

  private JsonNode metrics() {
    return Json.MAPPER.readTree(log.get(log.size() - 1));
  }

  private List<JsonNode> day(String date) throws IOException {
    byte[] file = aws.objects().get("/costs/spectrum/days/" + date + ".json.gz");
    try (InputStream lines = new GZIPInputStream(new ByteArrayInputStream(file))) {
      return new String(lines.readAllBytes(), UTF_8).lines().map(Json.MAPPER::readTree).toList();
    }
  }

  private void scan(int query, String started, long bytes) {
    sql(
        "INSERT INTO svcs_s3query_summary (query, starttime, s3_scanned_bytes) VALUES (%d, '%s', %d)"
            .formatted(query, started, bytes));
  }

  private void detail(int query, String source, long bytes) {
    sql(
        """
        INSERT INTO sys_external_query_detail (query_id, source_type, start_time, returned_bytes)
        VALUES (%d, '%s', '2026-04-01 08:00', %d)"""
            .formatted(query, source, bytes));
  }

  private void forgetBefore(String time) {
    sql("DELETE FROM svcs_s3query_summary WHERE starttime < '" + time + "'");
  }

  private void sql(String statement) {
    aws.database().execute(statement);
  }
}
