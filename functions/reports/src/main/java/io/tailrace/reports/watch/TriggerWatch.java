package io.tailrace.reports.watch;

import io.tailrace.aws.LambdaApi;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Finds the triggers that deliver nothing, for which Lambda has no metric. */
public final class TriggerWatch {
  /** A queue's trigger has no result. Lambda words its failures freely, so the good are listed. */
  private static final Set<String> GOOD_RESULTS = Set.of("", "OK", "No records processed");

  private final LambdaApi lambda;

  public TriggerWatch(LambdaApi lambda) {
    this.lambda = lambda;
  }

  /** A sentence for each of these triggers that is gone, off or failing. */
  public List<String> problems(List<String> ids) {
    return ids.stream().map(this::problem).flatMap(Optional::stream).toList();
  }

  private Optional<String> problem(String id) {
    Optional<JsonNode> found = lambda.getEventSourceMapping(id);
    if (found.isEmpty()) {
      return Optional.of("The trigger %s has been deleted.".formatted(id));
    }
    JsonNode trigger = found.get();
    String state = trigger.path("State").asString("");
    String result = trigger.path("LastProcessingResult").asString("");
    if (state.equals("Enabled") && GOOD_RESULTS.contains(result)) {
      return Optional.empty();
    }
    String source = trigger.at("/Topics/0").asString(trigger.path("EventSourceArn").asString(""));
    return Optional.of(
        "The trigger %s from %s to %s is %s. %s"
            .formatted(id, source, trigger.path("FunctionArn").asString(""), state, result)
            .strip());
  }
}
