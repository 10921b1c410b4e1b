package io.tailrace.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.rules.Rules;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.regex.Pattern;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/** Reads the settings that name a file, on disk or in S3. */
public final class SettingFiles {
  private static final int MOST_BYTES = 3 << 20;

  /** YAML has a line break, an opening brace or a colon before a blank. A path hardly ever does. */
  private static final Pattern INLINE_YAML = Pattern.compile("\\n|^\\s*\\{|^\\s*\\w+:(\\s|$)");

  private final Settings settings;

  public SettingFiles(Settings settings) {
    this.settings = settings;
  }

  public Rules rules() {
    return settings
        .optional("TAILRACE_RULES")
        .map(
            source ->
                INLINE_YAML.matcher(source).find()
                    ? Rules.parse(source.getBytes(UTF_8), "The inline rules")
                    : Rules.parse(read(source, "rules file"), source))
        .orElse(Rules.NONE);
  }

  public Optional<byte[]> caBundle() {
    return settings.optional("TAILRACE_CA_BUNDLE").map(source -> read(source, "CA bundle"));
  }

  private byte[] read(String source, String what) {
    try {
      byte[] content = S3Location.isUri(source) ? readObject(source) : readFile(source);
      if (content.length > MOST_BYTES) {
        throw new InvalidSetting(
            "%s is over %d MB, too large for a %s.".formatted(source, MOST_BYTES >> 20, what));
      }
      return content;
    } catch (IOException e) {
      throw new InvalidSetting("Cannot read the %s %s.".formatted(what, e.getMessage()));
    } catch (NoSuchKeyException | NoSuchBucketException e) {
      throw new InvalidSetting("The %s %s does not exist.".formatted(what, source));
    } catch (SdkException e) {
      // A role that may not list the bucket, as in the template, is denied a missing key too.
      throw new DeliveryFailed(
          ("Cannot read the %s %s: %s. Check that it exists. This needs s3:GetObject and, in a VPC,"
                  + " a route to S3.")
              .formatted(what, source, e.getMessage()));
    }
  }

  private static byte[] readFile(String path) throws IOException {
    try (InputStream content = new FileInputStream(path)) {
      return content.readNBytes(MOST_BYTES + 1);
    }
  }

  private byte[] readObject(String uri) throws IOException {
    S3Location location = S3Location.parse(uri);
    try (S3Client s3 = new AwsClients(settings).s3();
        InputStream content =
            s3.getObject(request -> request.bucket(location.bucket()).key(location.key()))) {
      return content.readNBytes(MOST_BYTES + 1);
    }
  }
}
