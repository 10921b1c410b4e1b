package io.tailrace.model;

import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;

/** The one JSON configuration: numbers stay exact, and input has limits. */
public final class Json {
  public static final int MAX_DEPTH = 200;
  public static final int MAX_NUMBER_DIGITS = 20_000;
  public static final int MAX_TEXT_LENGTH = 64 << 20;

  public static final JsonMapper MAPPER =
      JsonMapper.builder(JsonStreams.FACTORY)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private Json() {}
}
