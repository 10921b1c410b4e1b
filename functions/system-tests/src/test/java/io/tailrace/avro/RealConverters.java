package io.tailrace.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.apicurio.registry.utils.converter.AvroConverter;
import io.tailrace.testing.KafkaRecord;
import io.tailrace.testing.RegistryStub;
import io.tailrace.testing.Repository;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.storage.Converter;

/** Kafka Connect's converters as their makers ship them, each for keys and for values. */
record RealConverters(Converter keys, Converter values) {
  private static final ClassLoader GLUE = glueLoader();

  static RealConverters json() {
    return configured(JsonConverter::new, Map.of("schemas.enable", "true"));
  }

  /** The options choose the framing. */
  static RealConverters apicurio(RegistryStub registry, Map<String, String> options) {
    Map<String, String> settings = new HashMap<>(options);
    settings.put("apicurio.registry.url", registry.url() + "/apis/registry/v2");
    settings.put("apicurio.registry.auto-register", "true");
    return configured(() -> new AvroConverter<Object>(), settings);
  }

  static RealConverters glue(RegistryStub registry, String compression) {
    return configured(
        RealConverters::newGlue,
        Map.of(
            "endpoint",
            registry.url(),
            "region",
            "us-east-1",
            "dataFormat",
            "AVRO",
            "avroRecordType",
            "GENERIC_RECORD",
            "compression",
            compression));
  }

  private static RealConverters configured(
      Supplier<Converter> factory, Map<String, String> settings) {
    RealConverters both = new RealConverters(factory.get(), factory.get());
    both.keys.configure(settings, true);
    both.values.configure(settings, false);
    return both;
  }

  /** The recorded record, as these converters would have written it. */
  ConsumerRecord<byte[], byte[]> convert(KafkaRecord record, RealConverters json) {
    Headers headers = new RecordHeaders();
    record.headers().forEach((name, text) -> headers.add(name, text.getBytes(UTF_8)));
    byte[] key = convert(record.topic(), record.key(), json.keys, keys, headers);
    byte[] value = convert(record.topic(), record.value(), json.values, values, headers);
    return new ConsumerRecord<>(
        record.topic(),
        record.partition(),
        record.offset(),
        1_767_225_600_000L + record.offset(),
        TimestampType.CREATE_TIME,
        ConsumerRecord.NULL_SIZE,
        ConsumerRecord.NULL_SIZE,
        key,
        value,
        headers,
        Optional.empty());
  }

  private static byte[] convert(
      String topic, String text, Converter from, Converter to, Headers headers) {
    if (text == null) {
      return null;
    }
    SchemaAndValue data = from.toConnectData(topic, text.getBytes(UTF_8));
    return to.fromConnectData(topic, headers, data.schema(), data.value());
  }

  private static Converter newGlue() {
    try {
      return GLUE.loadClass(
              "com.amazonaws.services.schemaregistry.kafkaconnect.AWSKafkaAvroConverter")
          .asSubclass(Converter.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Glue's jar holds its own Avro and AWS SDK, so as in Kafka Connect it shares only Kafka. */
  private static ClassLoader glueLoader() {
    ClassLoader kafkaOnly =
        new ClassLoader(ClassLoader.getPlatformClassLoader()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (!name.startsWith("org.apache.kafka.") && !name.startsWith("org.slf4j.")) {
              throw new ClassNotFoundException(name);
            }
            return Converter.class.getClassLoader().loadClass(name);
          }
        };
    try {
      return new URLClassLoader(
          new URL[] {
            Repository.file("functions/system-tests/target/glue-converter.jar").toUri().toURL()
          },
          kafkaOnly);
    } catch (MalformedURLException e) {
      throw new IllegalStateException(e);
    }
  }
}
