package io.tailrace.aws.s3;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import software.amazon.awssdk.core.SdkField;
import software.amazon.awssdk.core.SdkPojo;
import software.amazon.awssdk.services.databasemigration.model.Endpoint;

/**
 * The settings of a DMS endpoint, by name in any letter case. DMS holds them in a block per engine
 * and in the older {@code ExtraConnectionAttributes} text; the block wins.
 */
public final class EndpointSettings {
  private static final Set<String> YES = Set.of("true", "y");

  private final String engine;
  private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public EndpointSettings(Endpoint endpoint) {
    engine = Objects.toString(endpoint.engineName(), "").toLowerCase(Locale.ROOT);
    Stream.of(Objects.toString(endpoint.extraConnectionAttributes(), "").split(";"))
        .map(attribute -> attribute.split("=", 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> values.put(pair[0].strip(), pair[1]));
    for (SdkField<?> field : endpoint.sdkFields()) {
      if (field.getValueOrDefault(endpoint) instanceof SdkPojo block) {
        read(block);
      }
    }
  }

  private void read(SdkPojo block) {
    for (SdkField<?> field : block.sdkFields()) {
      Object value = field.getValueOrDefault(block);
      if (value != null) {
        values.put(field.memberName(), value.toString());
      }
    }
  }

  public boolean engineIs(String... names) {
    return Set.of(names).contains(engine);
  }

  public Optional<String> text(String name) {
    return Optional.ofNullable(values.get(name));
  }

  public boolean is(String name, String value) {
    return value.equalsIgnoreCase(values.get(name));
  }

  /** False also when the setting is absent. */
  public boolean isOn(String name) {
    return YES.contains(values.getOrDefault(name, "").strip().toLowerCase(Locale.ROOT));
  }

  /** True only when the setting is present and off, for those that default to on. */
  public boolean isTurnedOff(String name) {
    return values.containsKey(name) && !isOn(name);
  }
}
