package io.tailrace.aws.s3;

import io.tailrace.config.InvalidSetting;
import io.tailrace.rules.DmsOptions;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import software.amazon.awssdk.services.databasemigration.DatabaseMigrationClient;
import software.amazon.awssdk.services.databasemigration.model.Endpoint;
import software.amazon.awssdk.services.databasemigration.model.Filter;
import software.amazon.awssdk.services.databasemigration.model.ResourceNotFoundException;

/** Asks DMS how an S3 endpoint writes its files. */
final class EndpointOptions {
  static final String SETTING = "TAILRACE_DMS_ENDPOINT_ARN";

  private static final Set<String> LINE_BREAKS = Set.of("\n", "\r\n", "\r");

  private EndpointOptions() {}

  static DmsOptions fetch(DatabaseMigrationClient dms, String arn) {
    return describe(dms, arn).stream()
        .map(EndpointSettings::new)
        .filter(endpoint -> endpoint.engineIs("s3"))
        .findFirst()
        .map(EndpointOptions::of)
        .orElseThrow(
            () ->
                new InvalidSetting(
                    "%s is %s, which is no S3 endpoint of DMS in this account and Region."
                        .formatted(SETTING, arn)));
  }

  private static List<Endpoint> describe(DatabaseMigrationClient dms, String arn) {
    try {
      return dms.describeEndpoints(
              request -> request.filters(Filter.builder().name("endpoint-arn").values(arn).build()))
          .endpoints();
    } catch (ResourceNotFoundException e) {
      return List.of();
    }
  }

  /**
   * Settings that are off are left open, since they may have been on when older files were written,
   * and the fields that they add can be recognised.
   */
  private static DmsOptions of(EndpointSettings endpoint) {
    if (!LINE_BREAKS.contains(unescape(endpoint.text("CsvRowDelimiter").orElse("\n")))) {
      throw new InvalidSetting(
          "The DMS endpoint's CsvRowDelimiter is not a line break. Set it to \\n.");
    }
    boolean opInLoad = endpoint.isOn("IncludeOpForFullLoad");
    return new DmsOptions(
        endpoint.text("CsvDelimiter").map(EndpointOptions::unescape).orElse(null),
        !endpoint.isTurnedOff("Rfc4180"),
        endpoint.text("CsvNullValue").orElse(null),
        endpoint.isOn("UseCsvNoSupValue") ? endpoint.text("CsvNoSupValue").orElse(null) : null,
        endpoint.text("BucketFolder").orElse(""),
        endpoint
            .text("DatePartitionTimezone")
            .filter(zone -> !zone.isEmpty())
            .map(ZoneId::of)
            .orElse(null),
        endpoint.isOn("AddColumnName") ? true : null,
        opInLoad ? true : null,
        (endpoint.isOn("CdcInsertsOnly") && !opInLoad) ? false : null,
        endpoint.text("TimestampColumnName").orElse(null),
        null,
        null,
        null,
        List.of());
  }

  /** The API spells control characters with a backslash. */
  private static String unescape(String text) {
    return text.replace("\\n", "\n").replace("\\r", "\r").replace("\\t", "\t");
  }
}
