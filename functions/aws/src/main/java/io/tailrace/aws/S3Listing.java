package io.tailrace.aws;

import java.util.Iterator;
import java.util.function.Function;
import java.util.stream.Stream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Lists the objects under a prefix, a page at a time. */
public final class S3Listing {
  private S3Listing() {}

  /**
   * Fetches each page only when the stream reaches it, where the caller can catch nothing.
   *
   * @param failure gives what the stream throws when a page cannot be fetched
   */
  public static Stream<S3Object> of(
      S3Client s3, S3Location prefix, Function<SdkException, RuntimeException> failure) {
    Iterator<ListObjectsV2Response> pages =
        s3.listObjectsV2Paginator(request -> request.bucket(prefix.bucket()).prefix(prefix.key()))
            .iterator();
    return Stream.iterate(pages, Iterator::hasNext, rest -> rest)
        .flatMap(
            rest -> {
              try {
                return rest.next().contents().stream();
              } catch (SdkException e) {
                throw failure.apply(e);
              }
            });
  }
}
