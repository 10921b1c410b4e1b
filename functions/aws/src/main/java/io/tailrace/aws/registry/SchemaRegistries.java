package io.tailrace.aws.registry;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import io.tailrace.aws.AwsClients;
import io.tailrace.aws.GlueApi;
import io.tailrace.config.Settings;
import io.tailrace.decode.registry.RegisteredSchema;
import io.tailrace.decode.registry.SchemaId;
import io.tailrace.decode.registry.SchemaRegistry;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.model.InvalidValue;
import java.io.IOException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;

/** The registries that the settings name. Nothing is contacted until a record needs a schema. */
public final class SchemaRegistries implements SchemaRegistry {
  public static final String URL = "TAILRACE_SCHEMA_REGISTRY_URL";
  public static final String SECRET = "TAILRACE_SCHEMA_REGISTRY_SECRET";

  private final Settings settings;
  private @Nullable RestRegistry rest;
  private @Nullable GlueApi glue;

  public SchemaRegistries(Settings settings) {
    this.settings = settings;
  }

  @Override
  public boolean serves(SchemaId id) {
    return id.kind() == SchemaId.Kind.GLUE_VERSION
        ? region().isPresent()
        : settings.optional(URL).isPresent();
  }

  @Override
  public Optional<RegisteredSchema> find(SchemaId id) {
    boolean fromGlue = id.kind() == SchemaId.Kind.GLUE_VERSION;
    RetryPolicy<Optional<RegisteredSchema>> retries =
        RetryPolicy.<Optional<RegisteredSchema>>builder()
            .handle(IOException.class)
            .withBackoff(Duration.ofMillis(100), Duration.ofSeconds(1))
            .withMaxRetries(2)
            .build();
    try {
      return Failsafe.with(retries)
          .get(() -> fromGlue ? glue().getSchemaVersion(id.toString()) : rest().find(id));
    } catch (FailsafeException | SdkException | InvalidValue e) {
      Throwable cause = e instanceof FailsafeException && e.getCause() != null ? e.getCause() : e;
      throw new DeliveryFailed(
          "Cannot fetch the schema %s from %s: %s. %s"
              .formatted(
                  id,
                  fromGlue
                      ? "Glue's schema registry"
                      : "the schema registry at " + rest().location(),
                  cause instanceof UnknownHostException
                      ? "its host is unknown"
                      : cause.getMessage(),
                  fromGlue
                      ? "This needs glue:GetSchemaVersion and, in a VPC, a route to Glue."
                      : "Check %s, the login in %s, and the route to the registry."
                          .formatted(URL, SECRET)));
    }
  }

  private RestRegistry rest() {
    if (rest == null) {
      rest = new RestRegistry(new RegistryClient(settings));
    }
    return rest;
  }

  private GlueApi glue() {
    if (glue == null) {
      glue = new AwsClients(settings).glue(region().orElseThrow());
    }
    return glue;
  }

  private Optional<Region> region() {
    return settings
        .optional("AWS_REGION")
        .or(() -> settings.optional("AWS_DEFAULT_REGION"))
        .map(Region::of)
        .or(SchemaRegistries::profileRegion);
  }

  private static Optional<Region> profileRegion() {
    try {
      return Optional.of(new AwsProfileRegionProvider().getRegion());
    } catch (SdkException e) {
      return Optional.empty();
    }
  }
}
