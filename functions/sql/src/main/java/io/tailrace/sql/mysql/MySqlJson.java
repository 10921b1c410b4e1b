package io.tailrace.sql.mysql;

import io.tailrace.model.InvalidValue;
import io.tailrace.model.Json;
import java.math.BigDecimal;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Finds the JSON that a MySQL JSON column would change or refuse, although text can hold it. */
final class MySqlJson {
  private static final int DEEPEST_IN_MYSQL = 99;
  private static final int DEEPEST_IN_MARIADB = 31;

  /** MySQL reads a fraction as a double, and is sure to get it right only within these bounds. */
  private static final int EXACT_DIGITS = 15;

  private static final int EXACT_EXPONENT = 22;

  private MySqlJson() {}

  static boolean keepsExactly(String json, MySqlServer server) {
    int deepest = server.mariaDb() ? DEEPEST_IN_MARIADB : DEEPEST_IN_MYSQL;
    try (JsonParser parser = Json.MAPPER.createParser(json)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        // MariaDB stores the text itself, so its numbers are safe.
        if (parser.streamReadContext().getNestingDepth() > deepest
            || (token.isNumeric() && !server.mariaDb() && !keepsNumber(parser))) {
          return false;
        }
      }
      return true;
    } catch (JacksonException | NumberFormatException | ArithmeticException e) {
      throw new InvalidValue("it is not valid JSON, or is nested over " + Json.MAX_DEPTH + " deep");
    }
  }

  private static boolean keepsNumber(JsonParser parser) {
    if (parser.currentToken() == JsonToken.VALUE_NUMBER_INT) {
      return parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER
          || (parser.getBigIntegerValue().signum() > 0
              && parser.getBigIntegerValue().bitLength() <= Long.SIZE);
    }
    BigDecimal number = parser.getDecimalValue().stripTrailingZeros();
    return number.precision() <= EXACT_DIGITS && Math.abs(number.scale()) <= EXACT_EXPONENT;
  }
}
