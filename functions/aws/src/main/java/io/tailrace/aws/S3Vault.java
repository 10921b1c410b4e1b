package io.tailrace.aws;

import io.tailrace.engine.DeliveryFailed;
import io.tailrace.engine.Vault;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/** A vault with one object for each record. */
final class S3Vault implements Vault {
  private final AwsClients aws;
  private final S3Location folder;
  private @Nullable S3Client s3;

  S3Vault(AwsClients aws, S3Location folder) {
    this.aws = aws;
    this.folder = folder;
  }

  @Override
  public String put(String id, byte[] content) {
    S3Location object = folder.resolve(id);
    try {
      s3().putObject(
              request -> request.bucket(object.bucket()).key(object.key()),
              RequestBody.fromBytes(content));
    } catch (SdkException e) {
      throw failure(e, "s3:PutObject");
    }
    return object.toString();
  }

  @Override
  public Optional<byte[]> get(String id) {
    S3Location object = folder.resolve(id);
    try {
      return Optional.of(
          s3().getObjectAsBytes(request -> request.bucket(object.bucket()).key(object.key()))
              .asByteArray());
    } catch (NoSuchKeyException e) {
      return Optional.empty();
    } catch (SdkException e) {
      throw failure(e, "s3:GetObject and s3:ListBucket");
    }
  }

  @Override
  public Stream<String> ids() {
    S3Location prefix = folder.resolve("");
    return S3Listing.of(s3(), prefix, e -> failure(e, "s3:ListBucket"))
        .map(object -> object.key().substring(prefix.key().length()))
        .filter(id -> !id.isEmpty());
  }

  @Override
  public void remove(String id) {
    S3Location object = folder.resolve(id);
    try {
      s3().deleteObject(request -> request.bucket(object.bucket()).key(object.key()));
    } catch (SdkException e) {
      throw failure(e, "s3:DeleteObject");
    }
  }

  private DeliveryFailed failure(SdkException cause, String permissions) {
    return new DeliveryFailed(
        "Cannot use the vault %s: %s. This needs %s and, in a VPC, a route to S3."
            .formatted(folder, cause.getMessage(), permissions));
  }

  private synchronized S3Client s3() {
    if (s3 == null) {
      s3 = aws.s3();
    }
    return s3;
  }
}
