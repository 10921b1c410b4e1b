package io.tailrace.avro;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.aws.registry.SchemaRegistries;
import io.tailrace.cli.kafka.KafkaEvent;
import io.tailrace.config.Settings;
import io.tailrace.lambda.FunctionRuntime;
import io.tailrace.lambda.KafkaHandler;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.Recording;
import io.tailrace.testing.RegistryStub;
import io.tailrace.testing.Server;
import io.tailrace.testing.TestDatabase;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The recorded streams, written again by the real Avro converters, against the same streams in
 * JSON. The JSON passes through its converter too, since every converter writes a default for a
 * NULL.
 */
class ConvertedCorpusTest {
  private static final long SEED = Long.getLong("tailrace.seed", 1);
  private static final Pattern FIELD = Pattern.compile("\"field\":\"((?:[^\"\\\\]|\\\\.)*)\"");
  private static final Pattern STRUCT = Pattern.compile("\"name\":\"([^\"]*)\\.(?:Value|Key)\"");

  static List<Recording> recordings() {
    return Recording.matching("(mysql|postgres|mongodb)-(?!schemaless).*");
  }

  @ParameterizedTest
  @MethodSource("recordings")
  void avroGivesTheTablesThatJsonDoes(Recording recording) {
    List<KafkaRecord> records = withAvroNames(recording.records());
    Server server = recording.name().startsWith("mysql") ? Server.POSTGRES : Server.mysqlFamily();
    try (RegistryStub registry = new RegistryStub()) {
      var json = converted(records, RealConverters.json());
      var apicurio =
          converted(
              records,
              RealConverters.apicurio(registry, Map.of()),
              RealConverters.apicurio(
                  registry, Map.of("apicurio.registry.headers.enabled", "false")),
              RealConverters.apicurio(
                  registry,
                  Map.of(
                      "apicurio.registry.headers.enabled",
                      "false",
                      "apicurio.registry.as-confluent",
                      "true")));
      var glue =
          converted(
              records,
              RealConverters.glue(registry, "NONE"),
              RealConverters.glue(registry, "ZLIB"));

      for (boolean shuffled : List.of(false, true)) {
        var expected = tables(events(json, shuffled), server, registry);
        assertThat(expected).hasSizeGreaterThan(2);
        assertThat(tables(events(apicurio, shuffled), server, registry))
            .as("Apicurio, shuffled: %s", shuffled)
            .containsExactlyInAnyOrderEntriesOf(expected);
        assertThat(tables(events(glue, shuffled), server, registry))
            .as("Glue, shuffled: %s", shuffled)
            .containsExactlyInAnyOrderEntriesOf(expected);
      }
    }
  }

  /** Leaves out the topics whose table or columns have a name that Avro forbids. */
  private static List<KafkaRecord> withAvroNames(List<KafkaRecord> records) {
    Set<String> refused =
        records.stream()
            .filter(
                record ->
                    record.value() != null
                        && Stream.of(FIELD, STRUCT)
                            .flatMap(names -> names.matcher(record.value()).results())
                            .anyMatch(name -> !name.group(1).matches("[\\p{L}_][\\p{L}\\d_.]*")))
            .map(KafkaRecord::topic)
            .collect(Collectors.toSet());
    return records.stream().filter(record -> !refused.contains(record.topic())).toList();
  }

  /** The converters take turns, so that each topic mixes their framings. */
  private static List<ConsumerRecord<byte[], byte[]>> converted(
      List<KafkaRecord> records, RealConverters... converters) {
    RealConverters json = RealConverters.json();
    return IntStream.range(0, records.size())
        .mapToObj(i -> converters[i % converters.length].convert(records.get(i), json))
        .toList();
  }

  private static List<KafkaEvent> events(
      List<ConsumerRecord<byte[], byte[]>> records, boolean shuffled) {
    List<KafkaEvent> events = new ArrayList<>(KafkaEvent.cut(records, shuffled ? 7 : 50));
    if (shuffled) {
      Collections.shuffle(events, new Random(SEED));
    }
    return events;
  }

  /** Each table's columns with their types and its rows, and the records that were set aside. */
  private static Map<String, List<String>> tables(
      List<KafkaEvent> events, Server server, RegistryStub registry) {
    try (TestDatabase database = server.newDatabase()) {
      Settings settings =
          new Settings(
              Map.of(
                  "TAILRACE_DESTINATION_URL",
                  database.url(),
                  SchemaRegistries.URL,
                  registry.url() + "/apis/registry/v2",
                  "AWS_ENDPOINT_URL",
                  registry.url(),
                  "AWS_REGION",
                  "us-east-1"));
      try (KafkaHandler handler = new KafkaHandler(new FunctionRuntime(settings, line -> {}))) {
        events.forEach(event -> handler.apply(new ByteArrayInputStream(event.json()), null));
      }
      Map<String, List<String>> tables = new HashMap<>();
      tables.put(
          "set aside",
          database.values("SELECT concat(origin, ' ', reason) FROM tailrace_rejected ORDER BY 1"));
      tables.put(
          "types",
          database.values(
              "SELECT concat(table_name, ' ', column_name, ' ', data_type, ' ', coalesce(numeric_precision, 0), ' ', coalesce(numeric_scale, 0)) FROM information_schema.columns WHERE table_schema = '%s' ORDER BY 1"
                  .formatted(database.name())));
      for (String table : database.tables()) {
        Stream<String> rows =
            database.rows("SELECT * FROM " + database.quote(table)).stream()
                .map(Object::toString)
                .sorted();
        tables.put(table, Stream.concat(database.columns(table).stream(), rows).toList());
      }
      return tables;
    }
  }
}
