package io.tailrace.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.config.InvalidSetting;
import java.util.UUID;

/**
 * What a stack's Kafka triggers were made for. A consumer group outlives its stack and never goes
 * back to the oldest record, so a group is used again only for the destination that has its
 * records.
 *
 * @param topics the parameter KafkaTopics
 * @param groupTag what sets these groups apart from all others; empty in a stack from 0.1.0
 * @param cluster a fingerprint; empty in a stack from 0.1.0 that has not been updated
 * @param destination a fingerprint; empty likewise
 */
public record DeployedTriggers(String topics, String groupTag, String cluster, String destination) {
  private static final String VACANT = "-";

  /** Three of these and the longest list of topics fill the 1 KB of a resource's id. */
  private static final int FINGERPRINT_LENGTH = 7;

  /** The groups' names come from {@code request}, which no other deployment may share. */
  public static DeployedTriggers inNewGroups(
      String topics, String request, String cluster, String destination) {
    return new DeployedTriggers(
        topics, fingerprint(request), fingerprint(cluster), fingerprint(destination));
  }

  /** Reads an {@link #id}. In 0.1.0 that was the list of topics alone. */
  public static DeployedTriggers parse(String id) {
    String[] parts = id.split("\\|", -1);
    return parts.length == 1
        ? new DeployedTriggers(id, "", "", "")
        : new DeployedTriggers(parts[0], parts[1], parts[2], parts[3]);
  }

  public String id() {
    return cluster.isEmpty() ? topics : String.join("|", topics, groupTag, cluster, destination);
  }

  /** Always starts with the stack's name, by which users grant access to the groups. */
  public String groupPrefix(String stack) {
    return groupTag.isEmpty() ? stack : stack + "-" + groupTag;
  }

  /**
   * The wanted triggers, in the present groups where those are still right.
   *
   * @param sameDestination an address that the user says leads to the present destination's data
   * @throws InvalidSetting if a trigger would have to change its topic or its group
   */
  public DeployedTriggers updatedTo(DeployedTriggers wanted, String sameDestination) {
    boolean known = !cluster.isEmpty();
    if (known && !cluster.equals(wanted.cluster)) {
      // CloudFormation makes new triggers while the old ones still hold their groups.
      return wanted;
    }
    boolean keepsATrigger = keepsATrigger(wanted);
    if (!known
        || wanted.destination.equals(destination)
        || wanted.destination.equals(fingerprint(sameDestination))) {
      return new DeployedTriggers(wanted.topics, groupTag, wanted.cluster, wanted.destination);
    } else if (keepsATrigger) {
      throw new InvalidSetting(
          "The destination has changed, and would lack the Kafka records that were read so far. For"
              + " a new database, deploy with KafkaTopics=- and then with the topics, which are read"
              + " again from the start. If it holds the same data, set SameDestination to the new"
              + " DestinationUrl, or to the new DestinationSecretArn if there is no URL.");
    }
    return wanted;
  }

  private boolean keepsATrigger(DeployedTriggers wanted) {
    String[] before = topics.split(",", -1);
    String[] after = wanted.topics.split(",", -1);
    boolean kept = false;
    for (int i = 0; i < Math.min(before.length, after.length); i++) {
      if (before[i].equals(VACANT) || after[i].equals(VACANT)) {
        continue;
      }
      if (!before[i].equals(after[i])) {
        throw new InvalidSetting(
            ("KafkaTopics has %s in place %d, whose trigger reads %s and cannot change its topic."
                    + " Start from %s: add topics at the end, and put - in place of one to remove.")
                .formatted(after[i], i + 1, before[i], topics));
      }
      kept = true;
    }
    return kept;
  }

  private static String fingerprint(String text) {
    return text.isEmpty()
        ? ""
        : UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().substring(0, FINGERPRINT_LENGTH);
  }
}
