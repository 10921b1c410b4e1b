package io.tailrace.lambda;

import com.amazonaws.services.lambda.runtime.Context;
import io.tailrace.aws.s3.FileQueue;
import io.tailrace.aws.s3.FileSource;
import io.tailrace.aws.s3.S3ObjectEvent;
import io.tailrace.config.InvalidSetting;
import io.tailrace.decode.file.DataFile;
import io.tailrace.decode.file.FileUnavailable;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.model.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** One invocation of the S3 handler: applies the files of an event for as long as time allows. */
public final class FileInvocation {
  /** Time to commit what has been read, and to queue the rest. */
  private static final Duration LONGEST_RESERVE = Duration.ofSeconds(30);

  private static final int RESERVE_SHARE = 2;

  private final FunctionRuntime runtime;
  private final FileSource files;
  private final FileQueue queue;
  private final Consumer<String> log;
  private final @Nullable Context context;
  private @Nullable Duration reserve;
  private boolean madeProgress;

  public FileInvocation(
      FunctionRuntime runtime,
      FileSource files,
      FileQueue queue,
      Consumer<String> log,
      @Nullable Context context) {
    this.runtime = runtime;
    this.files = files;
    this.queue = queue;
    this.log = log;
    this.context = context;
  }

  /** Returns SQS's partial batch response, which other triggers ignore. */
  public ObjectNode handle(JsonNode event) {
    ObjectNode response = Json.MAPPER.createObjectNode();
    ArrayNode failures = response.putArray("batchItemFailures");
    if (S3ObjectEvent.source(event.path("Records").path(0)).equals(S3ObjectEvent.SQS)) {
      for (JsonNode message : failedMessages(event.path("Records").valueStream().toList())) {
        failures.addObject().set("itemIdentifier", message.path("messageId"));
      }
    } else {
      apply(S3ObjectEvent.allIn(event), "");
    }
    return response;
  }

  private List<JsonNode> failedMessages(List<JsonNode> messages) {
    List<JsonNode> failed = new ArrayList<>();
    for (int i = 0; i < messages.size(); i++) {
      JsonNode message = messages.get(i);
      String queueArn = message.path("eventSourceARN").stringValue("");
      try {
        apply(S3ObjectEvent.inRecord(message), queueArn);
      } catch (RuntimeException e) {
        // The rest would only wait for the same sick database.
        boolean hitsAll = e instanceof DeliveryFailed || e instanceof InvalidSetting;
        if (hitsAll && failed.size() == i) {
          queue.backOff(messages, log);
          throw e;
        }
        log.accept(
            "Message %s failed. %s".formatted(message.path("messageId").asString(""), why(e)));
        failed.add(message);
        if (hitsAll || queueArn.endsWith(".fifo")) {
          failed.addAll(messages.subList(i + 1, messages.size()));
          break;
        }
      }
    }
    queue.backOff(failed, log);
    return failed;
  }

  /** The message of an unforeseen exception may quote a row, so only its place is given. */
  private static String why(RuntimeException failure) {
    boolean foreseen =
        failure instanceof DeliveryFailed
            || failure instanceof InvalidSetting
            || failure instanceof FileUnavailable
            || failure instanceof S3ObjectEvent.UnknownEvent
            || failure instanceof SdkException;
    return foreseen
        ? String.valueOf(failure.getMessage())
        : failure.getClass().getName() + " at " + List.of(failure.getStackTrace());
  }

  /** Something is always applied before anything is postponed, so the queue cannot loop. */
  private void apply(List<S3ObjectEvent> notices, String queueArn) {
    List<S3ObjectEvent> unfinished = new ArrayList<>();
    for (S3ObjectEvent notice : notices) {
      if (FileSource.isData(notice)) {
        List<DataFile> found = files.find(notice);
        if (found.isEmpty()) {
          log.accept(
              "%s no longer exists, so its table may differ from the source. See `tailrace status`."
                  .formatted(notice));
          runtime.deliver(context, sink -> files.reportGone(notice, sink));
        }
        for (DataFile file : found) {
          S3ObjectEvent own = notice.narrowedTo(file, found);
          if ((madeProgress && timeIsUp()) || !finish(own, file)) {
            unfinished.add(own);
          }
        }
      }
    }
    if (!unfinished.isEmpty()) {
      queue.postpone(unfinished, queueArn);
      log.accept("Out of time, so %s will go on in a later invocation.".formatted(unfinished));
    }
  }

  private boolean finish(S3ObjectEvent notice, DataFile file) {
    AtomicBoolean finished = new AtomicBoolean();
    runtime.deliver(
        context,
        sink -> {
          files.reportIfOverwritten(notice, file, sink);
          finished.set(files.decoder().resume(file, this::timeIsUp, sink));
        });
    madeProgress = true;
    return finished.get();
  }

  /**
   * The reserve is fixed when the first rows are through, not at the start: finding the place in a
   * resumed file takes time too, and half of what is left then must still go to new rows.
   */
  private boolean timeIsUp() {
    Duration remaining = FunctionRuntime.deadline(context).remaining();
    if (reserve == null) {
      Duration share = remaining.dividedBy(RESERVE_SHARE);
      reserve = share.compareTo(LONGEST_RESERVE) < 0 ? share : LONGEST_RESERVE;
    }
    return remaining.compareTo(reserve) < 0;
  }
}
