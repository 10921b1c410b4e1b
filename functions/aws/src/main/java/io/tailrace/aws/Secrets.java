package io.tailrace.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import io.tailrace.engine.DeliveryFailed;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.secretsmanager.SecretsManagerClient;
import software.amazon.awssdk.services.secretsmanager.model.GetSecretValueResponse;
import software.amazon.awssdk.services.secretsmanager.model.ResourceNotFoundException;

/** Reads Secrets Manager. */
public final class Secrets {
  private final Settings settings;

  public Secrets(Settings settings) {
    this.settings = settings;
  }

  public String read(String id) {
    return new String(readBytes(id), UTF_8);
  }

  byte[] readBytes(String id) {
    try (SecretsManagerClient client = new AwsClients(settings).secretsManager()) {
      GetSecretValueResponse secret = client.getSecretValue(request -> request.secretId(id));
      return secret.secretString() != null
          ? secret.secretString().getBytes(UTF_8)
          : secret.secretBinary().asByteArray();
    } catch (ResourceNotFoundException e) {
      throw new InvalidSetting("Secrets Manager has no secret %s in this Region.".formatted(id));
    } catch (SdkException e) {
      throw new DeliveryFailed(
          ("Cannot read the secret %s: %s. This needs secretsmanager:GetSecretValue and, in a VPC,"
                  + " a route to Secrets Manager.")
              .formatted(id, e.getMessage()));
    }
  }
}
