package io.tailrace.aws.s3;

import io.tailrace.aws.S3Location;
import io.tailrace.decode.file.DataFile;
import io.tailrace.decode.file.FileUnavailable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.HttpStatusCode;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** An object, held to one eTag so that its ranges cannot come from two uploads. */
record S3File(
    S3Client s3,
    S3Location object,
    @Nullable String versionId,
    String version,
    long size,
    Instant modified)
    implements DataFile {
  private static final int PRECONDITION_FAILED = 412;

  S3File {
    // A listing may be more precise than a header, and both must give one time.
    modified = modified.truncatedTo(ChronoUnit.SECONDS);
  }

  static Optional<DataFile> find(S3Client s3, S3Location object, @Nullable String versionId) {
    try {
      HeadObjectResponse head =
          s3.headObject(
              request -> request.bucket(object.bucket()).key(object.key()).versionId(versionId));
      return Optional.of(
          new S3File(
              s3, object, versionId, head.eTag(), head.contentLength(), head.lastModified()));
    } catch (SdkException e) {
      if (status(e) == HttpStatusCode.NOT_FOUND) {
        return Optional.empty();
      }
      throw unavailable(object, e);
    }
  }

  @Override
  public String location() {
    return object.toString();
  }

  @Override
  public byte[] read(long offset, int length) {
    GetObjectRequest request =
        GetObjectRequest.builder()
            .bucket(object.bucket())
            .key(object.key())
            .versionId(versionId)
            .ifMatch(version)
            .range(length == size ? null : "bytes=%d-%d".formatted(offset, offset + length - 1))
            .build();
    try {
      byte[] bytes = s3.getObjectAsBytes(request).asByteArrayUnsafe();
      if (bytes.length != length) {
        throw new FileUnavailable(location(), "S3 sent another range than was asked for.");
      }
      return bytes;
    } catch (SdkException e) {
      throw unavailable(object, e);
    }
  }

  static FileUnavailable unavailable(S3Location object, SdkException failure) {
    return new FileUnavailable(
        object.toString(),
        switch (status(failure)) {
          case HttpStatusCode.FORBIDDEN ->
              "access is denied. Allow s3:GetObject and s3:ListBucket, and kms:Decrypt for a"
                  + " bucket with its own key.";
          case PRECONDITION_FAILED ->
              "it was overwritten while it was read. The next attempt reads the new content.";
          default -> String.valueOf(failure.getMessage());
        });
  }

  private static int status(SdkException failure) {
    return failure instanceof S3Exception answer ? answer.statusCode() : 0;
  }
}
