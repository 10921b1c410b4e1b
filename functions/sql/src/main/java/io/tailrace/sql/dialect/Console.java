package io.tailrace.sql.dialect;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/** What differs between databases when a user's own SQL is run and its results are printed. */
public interface Console {
  /** The driver properties under which values come as the server writes them. */
  default Properties tuning() {
    return new Properties();
  }

  /** Makes the statement show times in UTC, and hand rows over as they come. */
  void prepare(Statement statement) throws SQLException;
}
