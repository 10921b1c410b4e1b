package io.tailrace.source.doctor;

import io.tailrace.config.InvalidSetting;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Reads a connector's settings. No error quotes the file, which may hold a password. */
public final class ConnectorFile {
  private static final int MOST_BYTES = 4 << 20;
  private static final String CLASS = "connector.class";
  private static final Pattern CODE_FENCE = Pattern.compile("(?m)^```.*");
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_YAML_COMMENTS)
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
          .build();

  private ConnectorFile() {}

  /** Takes Kafka Connect's JSON at any depth, properties, or YAML such as Strimzi's resource. */
  public static ConnectorSettings read(Path file) throws IOException {
    String text = CODE_FENCE.matcher(text(file)).replaceAll("");
    if (text.indexOf(0) >= 0) {
      throw new InvalidSetting(
          file + " is binary, or UTF-16 without a byte-order mark. Save it as UTF-8.");
    }
    List<Map<String, String>> found;
    if (isYaml(file)) {
      found = connectorsIn(new YAMLMapper(), text, file);
    } else if (startsLikeJson(text)) {
      found = connectorsIn(JSON, text, file);
    } else {
      found = connectorsInProperties(text, file);
    }
    if (found.size() != 1) {
      throw new InvalidSetting(
          found.isEmpty()
              ? "%s has no %s. Give the connector's settings as Kafka Connect's JSON or as properties, with names in lower case."
                  .formatted(file, CLASS)
              : "%s holds %d connectors. Give a file with one.".formatted(file, found.size()));
    }
    return new ConnectorSettings(found.get(0));
  }

  private static boolean startsLikeJson(String text) {
    return text.lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty() && !line.startsWith("#") && !line.startsWith("//"))
        .limit(1)
        .anyMatch(line -> line.matches("(\\{|/\\*|\\[(?!\\w)).*"));
  }

  private static boolean isYaml(Path file) {
    return file.toString().matches("(?i).*\\.ya?ml");
  }

  private static String text(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new InvalidSetting(file + " is a folder. Name the connector's file.");
    }
    try (BOMInputStream in =
        BOMInputStream.builder()
            .setInputStream(Files.newInputStream(file))
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get()) {
      byte[] bytes = in.readNBytes(MOST_BYTES + 1);
      if (bytes.length > MOST_BYTES) {
        throw new InvalidSetting(file + " is too large to be a connector's settings.");
      }
      return new String(
          bytes, in.hasBOM() ? in.getBOMCharsetName() : StandardCharsets.UTF_8.name());
    }
  }

  private static List<Map<String, String>> connectorsIn(
      ObjectMapper format, String text, Path file) {
    List<Map<String, String>> found = new ArrayList<>();
    try {
      for (JsonNode root : format.readerFor(JsonNode.class).<JsonNode>readValues(text).readAll()) {
        if (root != null && root.at("/spec/class").isString()) {
          Map<String, String> settings = flat(root.at("/spec/config"));
          settings.put(CLASS, root.at("/spec/class").asString());
          found.add(settings);
        } else if (root != null) {
          root.findParents(CLASS).forEach(config -> found.add(flat(config)));
        }
      }
    } catch (JacksonException e) {
      throw new InvalidSetting(
          "%s, line %d: this is not valid %s. Look for a missing comma or quote, a single backslash, or a curly quote or no-break space from a web page."
              .formatted(
                  file,
                  e.getLocation() == null ? 1 : e.getLocation().getLineNr(),
                  isYaml(file) ? "YAML" : "JSON"));
    }
    return found;
  }

  private static Map<String, String> flat(JsonNode config) {
    Map<String, String> settings = new TreeMap<>();
    config.forEachEntry(
        (name, value) -> {
          if (value.isArray()) {
            settings.put(
                name,
                value
                    .valueStream()
                    .map(item -> item.asString(""))
                    .collect(Collectors.joining(",")));
          } else if (value.isValueNode() && !value.isNull()) {
            settings.put(name, value.asString().strip());
          }
        });
    return settings;
  }

  private static List<Map<String, String>> connectorsInProperties(String text, Path file)
      throws IOException {
    Properties properties = new Properties();
    try {
      properties.load(new StringReader(text));
    } catch (IllegalArgumentException e) {
      throw new InvalidSetting(file + " has a broken \\u escape. Write a backslash as \\\\.");
    }
    Map<String, String> settings = new TreeMap<>();
    properties.forEach((name, value) -> settings.put(name.toString(), value.toString().strip()));
    return settings.containsKey(CLASS) ? List.of(settings) : List.of();
  }
}
