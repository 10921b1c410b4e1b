package io.tailrace.rules;

import io.tailrace.model.ColumnType;
import io.tailrace.model.InvalidValue;
import io.tailrace.model.Row;
import io.tailrace.model.ValueParser;
import io.tailrace.model.ValueText;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.temporal.Temporal;
import java.util.List;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/** Tests on a row's columns, all of which must hold. */
public record Condition(List<Test> tests) {
  public static final Condition ALWAYS = new Condition(List.of());

  /** How a column is compared with the operands. */
  public enum Operator {
    IN,
    NOT,
    LIKE,
    ABOVE,
    AT_LEAST,
    BELOW,
    AT_MOST
  }

  /** One comparison. A null operand stands for SQL NULL. */
  public record Test(String column, Operator operator, List<@Nullable String> operands) {
    boolean holdsFor(Row row) {
      Object sent = row.value(column);
      if (!Row.isSent(sent)) {
        throw new InvalidValue("it does not carry " + column + ", which a `where` rule tests");
      }
      Object value =
          sent instanceof String text && isUntypedNumber(row, text)
              ? ValueParser.parse(text, ColumnType.DECIMAL)
              : sent;
      boolean matched = operands.stream().anyMatch(operand -> matches(value, operand));
      return matched != (operator == Operator.NOT);
    }

    /** A CSV file's 9 would otherwise sort above its 10. */
    private boolean isUntypedNumber(Row row, String text) {
      return operator.compareTo(Operator.ABOVE) >= 0
          && row.schema()
              .columns()
              .get(row.schema().indexOf(column))
              .type()
              .equals(ColumnType.UNTYPED)
          && DeclaredType.isNumber(text);
    }

    private boolean matches(@Nullable Object value, @Nullable String operand) {
      if (value == null || operand == null) {
        return value == null && operand == null;
      }
      return switch (operator) {
        case IN, NOT -> compare(value, operand) == 0;
        case LIKE -> FilenameUtils.wildcardMatch(ValueText.of(value), operand);
        case ABOVE -> compare(value, operand) > 0;
        case AT_LEAST -> compare(value, operand) >= 0;
        case BELOW -> compare(value, operand) < 0;
        case AT_MOST -> compare(value, operand) <= 0;
      };
    }

    private static int compare(Object value, String operand) {
      String text = ValueText.of(value);
      if (value instanceof Boolean flag) {
        return flag.compareTo((Boolean) ValueParser.parse(operand, ColumnType.BOOLEAN));
      } else if (value instanceof Number number) {
        // MySQL sends its booleans as numbers.
        String digits = operand.equals("true") ? "1" : operand.equals("false") ? "0" : operand;
        Number other = (Number) ValueParser.parse(digits, ColumnType.DECIMAL);
        return other instanceof BigDecimal exact && ValueText.isFinite(value)
            ? new BigDecimal(text).compareTo(exact)
            : Double.compare(number.doubleValue(), other.doubleValue());
      } else if (value instanceof Duration time) {
        return time.compareTo((Duration) ValueParser.parse(operand, ColumnType.TIME));
      } else if (value instanceof Temporal) {
        return ((LocalDateTime) ValueParser.parse(text, ColumnType.DATETIME))
            .compareTo((LocalDateTime) ValueParser.parse(operand, ColumnType.DATETIME));
      }
      return text.compareTo(operand);
    }
  }

  /**
   * Tests a row.
   *
   * @throws InvalidValue if the row lacks a tested column, or an operand is not of its type
   */
  public boolean holdsFor(Row row) {
    for (Test test : tests) {
      if (!test.holdsFor(row)) {
        return false;
      }
    }
    return true;
  }
}
