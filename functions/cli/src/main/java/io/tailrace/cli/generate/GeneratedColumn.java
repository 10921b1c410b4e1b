package io.tailrace.cli.generate;

import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** A column of a fake table, with the way its values are made. */
public record GeneratedColumn(String name, Type type, Role role, Values values) {

  /** Each type has one Java class for its values. */
  public enum Type {
    /** {@link Long}. */
    BIGINT("bigint"),
    /** {@link Integer}. */
    INTEGER("integer"),
    /** {@link Boolean}. */
    BOOLEAN("boolean"),
    /** {@link java.math.BigDecimal} with two decimal places. */
    MONEY("decimal(12,2)"),
    /** {@link String}, never empty, because DMS files cannot tell that from NULL. */
    TEXT("text"),
    /** {@link java.time.LocalDate}. */
    DATE("date"),
    /** {@link java.time.LocalDateTime} in microseconds. */
    TIMESTAMP("timestamp(6)");

    private final String sql;

    Type(String sql) {
      this.sql = sql;
    }

    /** The type's name in the rules. */
    public String sql() {
      return sql;
    }
  }

  /** What happens to the column over a row's life. */
  public enum Role {
    KEY,
    /** Set by the insert. */
    FIXED,
    /** Set anew by each update. */
    CHANGING,
    /** Set by the insert, sometimes to NULL. */
    OPTIONAL,
    /** Set by the insert, and stored out of line, so that PostgreSQL leaves it out of updates. */
    TOASTED
  }

  /** Makes a value from nothing but its arguments, so that any thread can make any row. */
  public interface Values {
    @Nullable Object make(long id, SplittableRandom random);
  }
}
