package io.tailrace.decode.dms;

import io.tailrace.decode.read.TopicNames;
import io.tailrace.model.SourceTable;
import io.tailrace.rules.Rules;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A file that one of Kafka Connect's S3 sinks wrote. Its name says all, so it may lie in the
 * folders of any partitioner.
 *
 * @param offset that of its first record
 * @param suffix what follows the offset, such as {@code .keys.json.gz}
 */
public record TopicFile(String topic, int partition, long offset, String suffix) {
  private static final String TOPIC = "([\\w.-]*[\\w-])";
  private static final Pattern CONFLUENT =
      Pattern.compile(TOPIC + "\\+(\\d{1,9})\\+(\\d{10,18})((?:\\.\\w+)*)");
  private static final Pattern AIVEN_PADDED =
      Pattern.compile(TOPIC + "-(\\d{1,10})-(00\\d{18})((?:\\.\\w+)*)");
  // Dates end names in much the same way, so a year or a leading zero rules this one out.
  private static final Pattern AIVEN =
      Pattern.compile(
          TOPIC
              + "(?<!(?:19|20)\\d\\d)-(0|[1-9]\\d{0,2})-(?!20\\d\\d(?:\\.|$))(0|[1-9]\\d{0,17})"
              + "((?:\\.(?:jsonl?|parquet|avro))?(?:\\.(?:gz|snappy|zst))?)");
  private static final Pattern BESIDE_VALUES = Pattern.compile("\\.(keys|headers)\\..*");
  private static final List<String> VALUE_SUFFIXES =
      List.of(
          ".json",
          ".json.gz",
          ".bin",
          ".bin.gz",
          ".avro",
          ".parquet",
          ".snappy.parquet",
          ".gz.parquet",
          ".zstd.parquet");

  /** Nothing for any other name, or for one that a rule gives as a table's name. */
  static Optional<TopicFile> parse(String location, Rules rules) {
    String name = location.substring(location.lastIndexOf('/') + 1);
    return Stream.of(CONFLUENT, AIVEN_PADDED, AIVEN)
        .map(pattern -> pattern.matcher(name))
        .filter(Matcher::matches)
        .filter(it -> Long.parseLong(it.group(2)) <= Integer.MAX_VALUE)
        .filter(it -> !isTableName(name.substring(0, it.end(3)), rules))
        .findFirst()
        .map(
            it ->
                new TopicFile(
                    it.group(1),
                    Integer.parseInt(it.group(2)),
                    Long.parseLong(it.group(3)),
                    it.group(4)));
  }

  private static boolean isTableName(String stem, Rules rules) {
    return rules.tables().stream().anyMatch(rule -> rule.source().equals(stem));
  }

  /** The name of the partition, as its records have it when they come straight from Kafka. */
  public String stream() {
    return topic + "-" + partition;
  }

  /** Whether it holds the keys or the headers of the records in another file. */
  public boolean isBesideValues() {
    return BESIDE_VALUES.matcher(suffix).matches();
  }

  /**
   * Confluent's sink writes tombstones as keys alone, to a folder that may have any name. It stores
   * other keys after their values, which may be in another format.
   */
  boolean holdsTombstones(String location, Predicate<String> exists) {
    return suffix.startsWith(".keys.")
        && (FileName.above(location, 0).endsWith("/tombstone")
            || Stream.concat(Stream.of(suffix.substring(".keys".length())), VALUE_SUFFIXES.stream())
                .distinct()
                .noneMatch(values -> exists.test(stem(location) + values)));
  }

  private String stem(String location) {
    return location.substring(0, location.length() - suffix.length());
  }

  /** Where Confluent's sink writes the keys of this file's records, if it is asked to. */
  public Optional<String> keysLocation(String location) {
    String stem = stem(location);
    return stem.endsWith("+%d+%010d".formatted(partition, offset))
        ? Optional.of(stem + ".keys" + suffix)
        : Optional.empty();
  }

  SourceTable table() {
    return Optional.ofNullable(TopicNames.table(topic)).orElseThrow();
  }
}
