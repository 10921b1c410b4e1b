package io.tailrace.aws;

import io.tailrace.config.Settings;
import java.net.URI;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.PartitionMetadata;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.databasemigration.DatabaseMigrationClient;
import software.amazon.awssdk.services.redshift.RedshiftClient;
import software.amazon.awssdk.services.redshiftdata.RedshiftDataClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.secretsmanager.SecretsManagerClient;
import software.amazon.awssdk.services.sqs.SqsClient;

/**
 * Builds AWS clients. The region and endpoints come from the settings, under the SDK's own variable
 * names. Each call builds a new client, which is slow, so ask late and keep it.
 */
public final class AwsClients {
  // A function in a VPC with no route to a service would otherwise hang until it is killed.
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(30);

  private final Settings settings;

  public AwsClients(Settings settings) {
    this.settings = settings;
  }

  public S3Client s3() {
    // Stand-ins for S3 have no DNS name per bucket.
    return build(S3Client.builder().forcePathStyle(endpoint("S3").isPresent()), "S3");
  }

  public SqsClient sqs() {
    return build(SqsClient.builder(), "SQS");
  }

  public SecretsManagerClient secretsManager() {
    return build(SecretsManagerClient.builder(), "SECRETS_MANAGER");
  }

  public DatabaseMigrationClient dms() {
    return build(DatabaseMigrationClient.builder(), "DATABASE_MIGRATION_SERVICE");
  }

  public RedshiftDataClient redshiftData() {
    return build(RedshiftDataClient.builder(), "REDSHIFT_DATA");
  }

  public RedshiftClient redshift() {
    return build(RedshiftClient.builder(), "REDSHIFT");
  }

  public CloudWatchClient cloudWatch() {
    return build(CloudWatchClient.builder(), "CLOUDWATCH");
  }

  public LambdaApi lambda() {
    Region region = Region.of(settings.required("AWS_REGION", "Set it to the stack's Region."));
    return new LambdaApi(signed("lambda", region));
  }

  public GlueApi glue(Region region) {
    return new GlueApi(signed("glue", region));
  }

  private SignedApi signed(String service, Region region) {
    String host = "%s.%s.%s".formatted(service, region, PartitionMetadata.of(region).dnsSuffix());
    URI endpoint = endpoint(service.toUpperCase(Locale.ROOT)).orElse(URI.create("https://" + host));
    return new SignedApi(http().build(), service, endpoint, region);
  }

  private <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C build(
      B builder, String service) {
    endpoint(service).ifPresent(builder::endpointOverride);
    settings.optional("AWS_REGION").map(Region::of).ifPresent(builder::region);
    return builder.httpClientBuilder(http()).build();
  }

  private static UrlConnectionHttpClient.Builder http() {
    return UrlConnectionHttpClient.builder()
        .connectionTimeout(CONNECT_TIMEOUT)
        .socketTimeout(READ_TIMEOUT);
  }

  private Optional<URI> endpoint(String service) {
    return settings
        .optional("AWS_ENDPOINT_URL_" + service)
        .or(() -> settings.optional("AWS_ENDPOINT_URL"))
        .map(URI::create);
  }
}
