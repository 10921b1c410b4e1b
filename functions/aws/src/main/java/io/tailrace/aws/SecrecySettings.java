package io.tailrace.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.config.Settings;
import io.tailrace.engine.Secrecy;
import io.tailrace.engine.Vault;
import java.nio.file.Path;

/** Reads the mask key and finds the vault. */
public final class SecrecySettings {
  public static final String VAULT = "TAILRACE_VAULT";

  private SecrecySettings() {}

  public static Secrecy read(Settings settings) {
    return new Secrecy(
        settings
            .optional("TAILRACE_MASK_KEY")
            .map(key -> key.getBytes(UTF_8))
            .or(
                () ->
                    settings
                        .optional("TAILRACE_MASK_SECRET")
                        .map(id -> new Secrets(settings).readBytes(id)))
            .orElse(null),
        settings.optional(VAULT).map(place -> vault(place, settings)).orElse(null));
  }

  private static Vault vault(String place, Settings settings) {
    return S3Location.isUri(place)
        ? new S3Vault(new AwsClients(settings), S3Location.parse(place))
        : new FolderVault(Path.of(place));
  }
}
