package io.tailrace.aws;

import io.tailrace.config.InvalidSetting;

/** An object or a prefix in S3. As with the AWS CLI, the key in a URI is not percent-encoded. */
public record S3Location(String bucket, String key) {
  private static final String SCHEME = "s3://";

  /** Whether a place is meant to be in S3, and not on disk. */
  public static boolean isUri(String place) {
    return place.startsWith(SCHEME);
  }

  public static S3Location parse(String uri) {
    if (!uri.matches("(?s)s3://[^/]+.*")) {
      throw new InvalidSetting(uri + " is not of the form s3://bucket/key.");
    }
    String[] parts = uri.substring(SCHEME.length()).split("/", 2);
    return new S3Location(parts[0], parts.length == 2 ? parts[1] : "");
  }

  /** An object in this folder. */
  public S3Location resolve(String name) {
    return new S3Location(
        bucket, key.isEmpty() || key.endsWith("/") ? key + name : key + "/" + name);
  }

  @Override
  public String toString() {
    return SCHEME + bucket + "/" + key;
  }
}
