package io.tailrace.source.capture;

import io.tailrace.config.InvalidSetting;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tables to poll by timestamp, written {@code TABLE[:COLUMN][@ZONE]}.
 *
 * @param zone the zone that a column without one is written in
 */
public record Polled(String tables, String column, @Nullable ZoneId zone) {
  public static final String DEFAULT_COLUMN = "updated_at";
  private static final Pattern FORM = Pattern.compile("([^:@]+)(?::([^:@]+))?(?:@(.+))?");

  /**
   * Reads a list with commas, which may be empty.
   *
   * @throws InvalidSetting if an entry is malformed
   */
  public static List<Polled> parse(String list) {
    return Stream.of(list.split(","))
        .map(String::strip)
        .filter(entry -> !entry.isEmpty())
        .map(Polled::parseOne)
        .toList();
  }

  private static Polled parseOne(String entry) {
    Matcher parts = FORM.matcher(entry);
    String advice =
        "Cannot poll %s. Write TABLE, TABLE:COLUMN or TABLE:COLUMN@ZONE, as in orders:changed@Europe/Oslo."
            .formatted(entry);
    if (!parts.matches()) {
      throw new InvalidSetting(advice);
    }
    try {
      return new Polled(
          parts.group(1).strip(),
          Objects.requireNonNullElse(parts.group(2), DEFAULT_COLUMN).strip(),
          parts.group(3) == null ? null : ZoneId.of(parts.group(3).strip()));
    } catch (DateTimeException e) {
      throw new InvalidSetting(advice);
    }
  }
}
