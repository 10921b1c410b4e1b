package io.tailrace.source;

import io.tailrace.sql.Dialects;

/** How each of the {@link Dialects} is read as a source. That enum cannot see into this module. */
final class SourceDialects {
  private SourceDialects() {}

  static Flavor of(String url) {
    return switch (Dialects.of(url)) {
      case MYSQL -> new MySqlFlavor();
      case POSTGRES -> new PostgresFlavor();
    };
  }
}
