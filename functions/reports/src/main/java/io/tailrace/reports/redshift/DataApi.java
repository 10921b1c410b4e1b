package io.tailrace.reports.redshift;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.tailrace.reports.redshift.SpectrumSettings.Login;
import io.tailrace.reports.spectrum.SpectrumFailed;
import io.tailrace.reports.spectrum.Warehouse;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.redshiftdata.RedshiftDataClient;
import software.amazon.awssdk.services.redshiftdata.model.DescribeStatementResponse;
import software.amazon.awssdk.services.redshiftdata.model.ExecuteStatementRequest;
import software.amazon.awssdk.services.redshiftdata.model.Field;
import software.amazon.awssdk.services.redshiftdata.model.SqlParameter;
import software.amazon.awssdk.services.redshiftdata.model.StatusString;

/** Runs statements through the Redshift Data API, which needs no route to the cluster. */
final class DataApi implements Warehouse {
  private static final Set<StatusString> ENDS =
      EnumSet.of(StatusString.FINISHED, StatusString.FAILED, StatusString.ABORTED);

  private final RedshiftDataClient client;
  private final Login login;
  private final Instant deadline;

  DataApi(RedshiftDataClient client, Login login, Instant deadline) {
    this.client = client;
    this.login = login;
    this.deadline = deadline;
  }

  @Override
  public void query(String sql, Map<String, String> parameters, Consumer<List<String>> each) {
    try {
      String id = client.executeStatement(request(sql, parameters)).id();
      await(id);
      for (List<Field> row : client.getStatementResultPaginator(page -> page.id(id)).records()) {
        each.accept(row.stream().map(DataApi::text).toList());
      }
    } catch (SdkException e) {
      throw new SpectrumFailed(
          "Cannot query %s through the Data API: %s. Check its name, the region and the permissions."
              .formatted(target(), e.getMessage()));
    }
  }

  private ExecuteStatementRequest request(String sql, Map<String, String> parameters) {
    List<SqlParameter> values =
        parameters.entrySet().stream()
            .map(
                entry ->
                    SqlParameter.builder().name(entry.getKey()).value(entry.getValue()).build())
            .toList();
    return ExecuteStatementRequest.builder()
        .clusterIdentifier(login.cluster())
        .workgroupName(login.workgroup())
        .database(login.database())
        .secretArn(login.secret())
        .dbUser(login.user())
        .statementName("tailrace-spectrum")
        .sql(sql)
        // The API refuses an empty list.
        .parameters(values.isEmpty() ? null : values)
        .build();
  }

  /** An error in the SQL or the login shows only here, never when the statement is submitted. */
  private void await(String id) {
    RetryPolicy<DescribeStatementResponse> untilItEnds =
        RetryPolicy.<DescribeStatementResponse>builder()
            .handleIf(
                (state, failure) ->
                    failure == null
                        && !ENDS.contains(state.status())
                        && Instant.now().isBefore(deadline))
            .withBackoff(Duration.ofMillis(25), Duration.ofSeconds(2))
            .withMaxRetries(-1)
            .build();
    DescribeStatementResponse state =
        Failsafe.with(untilItEnds).get(() -> client.describeStatement(request -> request.id(id)));
    switch (state.status()) {
      case FINISHED -> {}
      case FAILED ->
          throw failure(id, "failed: %s. Check the login and the view".formatted(state.error()));
      case ABORTED -> throw failure(id, "was cancelled. Run the report again");
      default -> {
        // Left alone, it would hold a slot on the cluster for up to a day.
        client.cancelStatement(request -> request.id(id));
        throw failure(id, "did not finish in time and was cancelled. The next run catches up");
      }
    }
  }

  private SpectrumFailed failure(String id, String what) {
    return new SpectrumFailed("Statement %s on %s %s.".formatted(id, target(), what));
  }

  private String target() {
    return login.cluster() != null
        ? "cluster " + login.cluster()
        : "workgroup " + login.workgroup();
  }

  /** A sum comes as a number or, when Redshift makes it a decimal, as a string. */
  private static String text(Field field) {
    return switch (field.type()) {
      case STRING_VALUE -> field.stringValue();
      case LONG_VALUE -> field.longValue().toString();
      case BOOLEAN_VALUE -> field.booleanValue().toString();
      case IS_NULL -> "";
      default ->
          throw new SpectrumFailed(
              "Redshift sent a %s, which no scan view holds.".formatted(field.type()));
    };
  }
}
