package io.tailrace.source.capture;

import io.tailrace.config.InvalidSetting;
import io.tailrace.source.Database;
import io.tailrace.source.Flavor;
import io.tailrace.source.PostgresFlavor;
import io.tailrace.source.Source;
import io.tailrace.source.capture.dialect.CaptureDialect;
import io.tailrace.source.mysql.MySqlCapture;
import io.tailrace.source.postgres.PostgresCapture;
import io.tailrace.sql.Dialects;

/** Capture's SQL for each of the {@link Dialects}, which cannot see into this module. */
final class CaptureDialects {
  /** Set-aside rows are spelled as the model spells values, whichever database they came from. */
  static final Flavor SET_ASIDE_SPELLING = new PostgresFlavor();

  private CaptureDialects() {}

  /**
   * Capture's own tables live in the schema that the URL leads to.
   *
   * @throws InvalidSetting if it leads to none
   */
  static CaptureDialect of(Source source, Database database) {
    String schema = database.currentSchema();
    if (schema.isEmpty()) {
      throw new InvalidSetting(
          "The source URL names no database or schema that exists. Add one, as in"
              + " jdbc:mysql://host/shop.");
    }
    return switch (Dialects.of(source.connector().url())) {
      case MYSQL -> new MySqlCapture(database.flavor(), schema);
      case POSTGRES -> new PostgresCapture(database.flavor(), schema);
    };
  }
}
