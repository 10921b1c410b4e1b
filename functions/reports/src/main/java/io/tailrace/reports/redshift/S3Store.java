package io.tailrace.reports.redshift;

import io.tailrace.aws.S3Location;
import io.tailrace.reports.spectrum.SpectrumFailed;
import io.tailrace.reports.spectrum.Store;
import java.util.Optional;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/** Objects under one prefix. */
record S3Store(S3Client s3, S3Location root) implements Store {
  @Override
  public Optional<byte[]> read(String name) {
    String key = root.resolve(name).key();
    try {
      return Optional.of(
          s3.getObjectAsBytes(request -> request.bucket(root.bucket()).key(key)).asByteArray());
    } catch (NoSuchKeyException e) {
      return Optional.empty();
    } catch (SdkException e) {
      // Without s3:ListBucket a missing key is refused as well, and that must not pass for absent.
      throw failure("read", name, e, "s3:GetObject and s3:ListBucket");
    }
  }

  @Override
  public void write(String name, String mediaType, byte[] content) {
    String key = root.resolve(name).key();
    try {
      s3.putObject(
          request -> request.bucket(root.bucket()).key(key).contentType(mediaType),
          RequestBody.fromBytes(content));
    } catch (SdkException e) {
      throw failure("write", name, e, "s3:PutObject");
    }
  }

  @Override
  public String locate(String name) {
    return root.resolve(name).toString();
  }

  private SpectrumFailed failure(String verb, String name, SdkException cause, String permissions) {
    return new SpectrumFailed(
        "Cannot %s %s: %s. Check that the bucket exists and allows %s."
            .formatted(verb, locate(name), cause.getMessage(), permissions));
  }
}
