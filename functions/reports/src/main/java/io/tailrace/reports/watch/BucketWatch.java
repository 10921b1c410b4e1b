package io.tailrace.reports.watch;

import io.tailrace.aws.S3Location;
import java.util.List;
import java.util.Optional;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetBucketNotificationConfigurationResponse;
import software.amazon.awssdk.services.s3.model.QueueConfiguration;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Finds out whether a bucket announces its new files to the stack. */
public final class BucketWatch {
  private static final String EVERY_CREATION = "s3:ObjectCreated:*";

  /** A writer switches to the second for a large file, so the first alone loses those. */
  private static final List<String> UPLOADS =
      List.of("s3:ObjectCreated:Put", "s3:ObjectCreated:CompleteMultipartUpload");

  private final S3Client s3;
  private final S3Location files;
  private final String queueArn;

  public BucketWatch(S3Client s3, S3Location files, String queueArn) {
    this.s3 = s3;
    this.files = files;
    this.queueArn = queueArn;
  }

  /** Why new files may not reach the queue. */
  public Optional<String> problem() {
    GetBucketNotificationConfigurationResponse notifications;
    try {
      notifications = s3.getBucketNotificationConfiguration(it -> it.bucket(files.bucket()));
    } catch (S3Exception e) {
      if (e.statusCode() >= 500) {
        throw e;
      }
      return Optional.of(
          ("Cannot read the notifications of %s (status %d). The bucket must exist in the stack's"
                  + " Region, and allow s3:GetBucketNotification.")
              .formatted(files.bucket(), e.statusCode()));
    }
    List<String> events =
        notifications.queueConfigurations().stream()
            .filter(queue -> queue.queueArn().equals(queueArn) && selectsOurFiles(queue))
            .flatMap(queue -> queue.eventsAsStrings().stream())
            .toList();
    if (notifications.eventBridgeConfiguration() != null
        || events.contains(EVERY_CREATION)
        || events.containsAll(UPLOADS)) {
      return Optional.empty();
    }
    return Optional.of(
        ("%s does not announce every new file. Send the bucket's events to EventBridge, or %s to"
                + " %s. Then run `tailrace backfill`.")
            .formatted(files, EVERY_CREATION, queueArn));
  }

  /** A narrower filter is the owner's choice of files. One that lies elsewhere selects none. */
  private boolean selectsOurFiles(QueueConfiguration queue) {
    return queue.filter() == null
        || queue.filter().key() == null
        || queue.filter().key().filterRules().stream()
            .filter(rule -> rule.nameAsString().equalsIgnoreCase("prefix"))
            .map(rule -> rule.value() == null ? "" : rule.value())
            .allMatch(prefix -> files.key().startsWith(prefix) || prefix.startsWith(files.key()));
  }
}
